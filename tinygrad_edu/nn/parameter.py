"""A tensor that a module learns."""

from __future__ import annotations

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.errors import require_tensor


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
