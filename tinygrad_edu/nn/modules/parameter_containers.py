"""Lists and dicts of parameters. A plain tensor that is put into one becomes a `Parameter`."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.nn.modules.module import Module
from tinygrad_edu.nn.parameter import Parameter


def _as_parameter(value: Any) -> Any:
    is_plain = isinstance(value, Tensor) and not isinstance(value, Parameter)
    return Parameter(value) if is_plain else value


def _size(tensor: Tensor) -> str:
    return "x".join(map(str, tensor.shape))


class ParameterList(Module):
    """A list of parameters.

    >>> list(nn.ParameterList([tg.zeros(2), tg.ones(3)]).state_dict())
    ['0', '1']
    """

    def __init__(self, values: Iterable[Any] | None = None) -> None:
        super().__init__()
        self._length = 0
        if values is not None:
            self.extend(values)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return ParameterList(list(self)[index])
        return getattr(self, str(range(len(self))[index]))

    def __setitem__(self, index: int, value: Any) -> None:
        setattr(self, str(range(len(self))[index]), _as_parameter(value))

    def append(self, value: Any) -> Self:
        self._length += 1
        self[-1] = value
        return self

    def extend(self, values: Iterable[Any]) -> Self:
        if isinstance(values, Tensor):
            raise TypeError("ParameterList takes a list of tensors: write `[tensor]`.")
        for value in list(values):
            self.append(value)
        return self

    __iadd__ = extend

    def extra_repr(self) -> str:
        return "\n".join(
            f"  ({index}): Parameter containing: [{value.dtype} of size {_size(value)}]"
            if isinstance(value, Tensor)
            else f"  ({index}): Object of type: {type(value).__name__}"
            for index, value in enumerate(self)
        )


class ParameterDict(Module):
    """A dict of parameters. As in PyTorch, those of a plain dict are added in sorted order."""

    def __init__(self, parameters: Any = None) -> None:
        super().__init__()
        self._keys: dict[str, None] = {}
        if parameters is not None:
            self.update(parameters)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __getitem__(self, key: str) -> Any:
        return getattr(self, key)

    def __setitem__(self, key: str, value: Any) -> None:
        setattr(self, key, _as_parameter(value))
        self._keys[key] = None

    def __delitem__(self, key: str) -> None:
        del self._keys[key]
        delattr(self, key)

    def keys(self) -> Iterable[str]:
        return self._keys.keys()

    def values(self) -> Iterator[Any]:
        return (self[key] for key in self)

    def items(self) -> Iterator[tuple[str, Any]]:
        return ((key, self[key]) for key in self)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self._keys else default

    def pop(self, key: str) -> Any:
        value = self[key]
        del self[key]
        return value

    def update(self, parameters: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> None:
        given = dict(parameters)
        is_plain = isinstance(parameters, Mapping) and not isinstance(parameters, OrderedDict)
        for key in sorted(given) if is_plain else given:
            self[key] = given[key]

    def extra_repr(self) -> str:
        return "\n".join(
            f"  ({key}): Parameter containing: [{value.type()} of size {_size(value)}]"
            if isinstance(value, Tensor)
            else f"  ({key}): Object of type: {type(value).__name__}"
            for key, value in self.items()
        )
