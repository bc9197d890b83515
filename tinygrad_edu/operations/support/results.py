"""What an operation with several results returns."""

from typing import TYPE_CHECKING

from tinygrad_edu.core.base import Tensor


class Results(tuple["Tensor", ...]):
    """A tuple whose items have names too, such as `.values` and `.indices`."""

    _operation: str
    _names: list[str]

    def __repr__(self) -> str:
        items = (f"{name}={item!r}" for name, item in zip(self._names, self, strict=True))
        return f"torch.return_types.{self._operation}(\n" + ",\n".join(items) + ")"

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Tensor: ...


def named(operation: str, **tensors: Tensor) -> Results:
    results = Results(tensors.values())
    vars(results).update(tensors, _operation=operation, _names=list(tensors))
    return results
