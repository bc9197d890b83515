"""The tensors that a module holds."""

from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device
from tinygrad_edu.core.values.shapes import Size
from tinygrad_edu.operations.making.creation import empty


class Parameter(Tensor):
    """A leaf that requires grad. Set as a module's attribute, it joins `parameters()`.

    >>> nn.Parameter(tg.zeros(2))
    Parameter containing:
    tensor([0., 0.], requires_grad=True)
    """

    def __init__(self, data: Tensor | None = None, requires_grad: bool = True) -> None:
        data = Tensor() if data is None else data
        require_tensor(data, "Parameter")
        self._array, self._version = data._array, data._version
        self._node = self._view = None
        self.requires_grad_(requires_grad)

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"


class Buffer(Tensor):
    """Set as a module's attribute, it is registered as by `register_buffer`."""

    def __init__(self, data: Tensor | None = None, *, persistent: bool = True) -> None:
        data = Tensor() if data is None else data
        require_tensor(data, "Buffer")
        self._array, self._version, self.persistent = data._array, data._version, persistent


class Uninitialized(Tensor):
    """A lazy layer's tensor, until the first input tells its shape."""

    becomes: type[Tensor]

    def materialize(
        self, shape: Sequence[int], device: Device = None, dtype: dtypes.dtype | None = None
    ) -> None:
        """Take a shape. The object stays the same, so an optimizer may hold it already."""
        self.data = empty(shape, device=device, dtype=dtype or self.dtype)
        self.__class__ = self.becomes  # type: ignore[assignment]

    def _too_early(self) -> str:
        return (
            "A lazy layer learns its sizes from its first input, and this one has had none. "
            "Run one batch through the model first."
        )

    @property
    def shape(self) -> Size:
        raise RuntimeError(self._too_early())

    @property
    def ndim(self) -> int:
        raise ValueError(self._too_early())

    def numel(self) -> int:
        raise ValueError(self._too_early())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


def is_lazy(param: object) -> bool:
    """Whether a parameter or a buffer still waits for its shape."""
    return isinstance(param, Uninitialized)


class UninitializedParameter(Uninitialized, Parameter):
    """A `Parameter` with no shape yet."""

    becomes = Parameter

    def __init__(
        self, requires_grad: bool = True, device: Device = None, dtype: dtypes.dtype | None = None
    ) -> None:
        super().__init__(empty(0, device=device, dtype=dtype), requires_grad)


class UninitializedBuffer(Uninitialized, Buffer):
    """A `Buffer` with no shape yet."""

    becomes = Tensor

    def __init__(
        self,
        requires_grad: bool = False,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
        persistent: bool = True,
    ) -> None:
        super().__init__(empty(0, device=device, dtype=dtype), persistent=persistent)
        self.requires_grad_(requires_grad)
