"""Layers that take the size of their input from the first batch, and then become ordinary ones.

Each takes the arguments of its ordinary layer, without the first.
"""

from typing import Any, ClassVar

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.nn.functional.checks import require_layout
from tinygrad_edu.nn.functional.images.windows import IMAGES, SIGNALS
from tinygrad_edu.nn.modules.images.convolution import (
    Conv1d,
    Conv2d,
    ConvTranspose1d,
    ConvTranspose2d,
)
from tinygrad_edu.nn.modules.linear import Linear
from tinygrad_edu.nn.modules.module import Module
from tinygrad_edu.nn.modules.normalization import BatchNorm1d, BatchNorm2d
from tinygrad_edu.nn.parameter import Uninitialized, UninitializedBuffer, UninitializedParameter


class _Lazy(Module):
    _becomes: ClassVar[type[Module]]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(0, *args, **kwargs)
        for name, parameter in self.named_parameters():
            setattr(self, name, UninitializedParameter(dtype=parameter.dtype))
        for name, buffer in self.named_buffers():
            if buffer.ndim:
                self.register_buffer(name, UninitializedBuffer(dtype=buffer.dtype))

    def reset_parameters(self) -> None:
        """There is nothing to fill yet."""

    def _learn_shapes(self, input: Tensor) -> tuple[Shape, Shape]:
        """Note the input's size. Returns the shape of the weight, and that of the other tensors."""
        raise NotImplementedError

    def _become_ordinary(self, input: Tensor) -> None:
        require_tensor(input, self._get_name())
        weight_shape, other_shape = self._learn_shapes(input)
        tensors = (*self.named_parameters(), *self.named_buffers())
        waiting = {name: tensor for name, tensor in tensors if isinstance(tensor, Uninitialized)}
        for name, tensor in waiting.items():
            tensor.materialize(weight_shape if name == "weight" else other_shape)
        self.__class__ = self._becomes  # type: ignore[assignment]
        if waiting:  # otherwise a state_dict has been loaded
            self.reset_parameters()

    def forward(self, input: Tensor, *args: Any, **kwargs: Any) -> Any:
        self._become_ordinary(input)
        return self.forward(input, *args, **kwargs)

    def _forward_with_hooks(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self._become_ordinary(args[0] if args else kwargs["input"])  # a hook sees the real layer
        return self._forward_with_hooks(args, kwargs)


class LazyLinear(_Lazy, Linear):
    """A `Linear` that finds its own `in_features`.

    >>> layer = nn.LazyLinear(10)
    >>> _ = layer(tg.ones(32, 784))
    >>> layer
    Linear(in_features=784, out_features=10, bias=True)
    """

    _becomes = Linear

    def _learn_shapes(self, input: Tensor) -> tuple[Shape, Shape]:
        self.in_features = input.size(-1)
        return (self.out_features, self.in_features), (self.out_features,)


class _LazyConv(_Lazy):
    def _learn_shapes(self, input: Tensor) -> tuple[Shape, Shape]:
        require_layout(input, self._get_name(), *(SIGNALS if self._dims == 1 else IMAGES))
        self.in_channels = input.shape[-self._dims - 1]
        return self._weight_shape(), (self.out_channels,)


class _LazyBatchNorm(_Lazy):
    def _learn_shapes(self, input: Tensor) -> tuple[Shape, Shape]:
        require_layout(input, self._get_name(), *self._layouts, error=ValueError)
        self.num_features = input.shape[1]
        return (self.num_features,), (self.num_features,)


class LazyConv1d(_LazyConv, Conv1d):
    """A `Conv1d` that finds its own `in_channels`."""

    _becomes = Conv1d


class LazyConv2d(_LazyConv, Conv2d):
    """A `Conv2d` that finds its own `in_channels`."""

    _becomes = Conv2d


class LazyConvTranspose1d(_LazyConv, ConvTranspose1d):
    """A `ConvTranspose1d` that finds its own `in_channels`."""

    _becomes = ConvTranspose1d


class LazyConvTranspose2d(_LazyConv, ConvTranspose2d):
    """A `ConvTranspose2d` that finds its own `in_channels`."""

    _becomes = ConvTranspose2d


class LazyBatchNorm1d(_LazyBatchNorm, BatchNorm1d):
    """A `BatchNorm1d` that finds its own `num_features`."""

    _becomes = BatchNorm1d


class LazyBatchNorm2d(_LazyBatchNorm, BatchNorm2d):
    """A `BatchNorm2d` that finds its own `num_features`."""

    _becomes = BatchNorm2d
