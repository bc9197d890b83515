"""Modules that hold other modules. In a plain list or dict, `parameters()` would miss them."""

import operator
from collections import OrderedDict
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from itertools import groupby
from typing import Any, Self, overload

from tinygrad_edu.nn.modules.module import Module


class _Numbered(Module):
    """A module whose children act as a list."""

    def __len__(self) -> int:
        return len(self._names["module"])

    def __iter__(self) -> Iterator[Module]:
        return iter(self._modules.values())

    def _name_at(self, index: int) -> str:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"Index {index} is out of range for {len(self)} layers.")
        return list(self._modules)[index]

    def _part(self, named: list[tuple[str, Module]]) -> Self:
        raise NotImplementedError

    def _renumber(self, modules: list[Module]) -> None:
        checked = self._part([]).extend(modules)  # so that a refusal loses nothing
        self._modules.clear()
        self.extend(checked)

    @overload
    def __getitem__(self, index: int) -> Module: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return self._part(list(self._modules.items())[index])
        return vars(self)[self._name_at(index)]

    def __setitem__(self, index: int, module: Module) -> None:
        setattr(self, self._name_at(index), module)

    def __delitem__(self, index: int | slice) -> None:
        modules = list(self)
        del modules[index]
        self._renumber(modules)

    def append(self, module: Module) -> Self:
        """Add a layer at the end."""
        self.add_module(str(len(self)), module)
        return self

    def extend(self, modules: Iterable[Module]) -> Self:
        """Add several layers at the end."""
        for module in list(modules):
            self.append(module)
        return self

    __iadd__ = extend

    def __add__(self, other: Iterable[Module]) -> Self:
        return self._part([]).extend(self).extend(other)

    def insert(self, index: int, module: Module) -> Self:
        """Add a layer before `index`."""
        modules = list(self)
        modules.insert(index, module)
        self._renumber(modules)
        return self

    def pop(self, key: Any) -> Any:
        """Take out the layer at an index, or those in a slice."""
        taken = self[key]
        del self[key]
        return taken


class Sequential(_Numbered):
    """Runs its layers one after another.

    >>> nn.Sequential(nn.Linear(2, 8), nn.ReLU())
    Sequential(
      (0): Linear(in_features=2, out_features=8, bias=True)
      (1): ReLU()
    )
    """

    def __init__(self, *args: Module | OrderedDict[str, Module]) -> None:
        super().__init__()
        named: Any = (
            args[0].items() if args and isinstance(args[0], OrderedDict) else enumerate(args)
        )
        for name, layer in named:
            self.add_module(str(name), layer)

    def forward(self, input: Any) -> Any:
        layers = vars(self)
        for name in self._names["module"]:
            input = layers[name](input)
        return input

    def _part(self, named: list[tuple[str, Module]]) -> Any:
        return Sequential(OrderedDict(named))


class ModuleList(_Numbered):
    """A list of layers. It has no `forward`: loop over it in your own.

    >>> nn.ModuleList(nn.Linear(8, 8) for _ in range(3))
    ModuleList(
      (0-2): 3 x Linear(in_features=8, out_features=8, bias=True)
    )
    """

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        if modules is not None:
            self.extend(modules)

    def _part(self, named: list[tuple[str, Module]]) -> Any:
        return ModuleList(module for _, module in named)

    def _child_lines(self) -> list[str]:
        lines, start = [], 0
        for text, alike in groupby(map(repr, self)):
            count = len(list(alike))
            many = f"({start}-{start + count - 1}): {count} x {text}"
            lines.append(many if count > 1 else f"({start}): {text}")
            start += count
        return lines


class ModuleDict(Module):
    """A dict of layers, in the order they were added.

    >>> list(nn.ModuleDict({"encoder": nn.Linear(4, 2)}).state_dict())
    ['encoder.weight', 'encoder.bias']
    """

    def __init__(self, modules: Mapping[str, Module] | None = None) -> None:
        super().__init__()
        if modules is not None:
            self.update(modules)

    def __getitem__(self, key: str) -> Any:
        return self._modules[key]

    def __setitem__(self, key: str, module: Module) -> None:
        self.add_module(key, module)

    def __delitem__(self, key: str) -> None:
        del self._modules[key]

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def keys(self) -> KeysView[str]:
        return self._modules.keys()

    def values(self) -> ValuesView[Module]:
        return self._modules.values()

    def items(self) -> ItemsView[str, Module]:
        return self._modules.items()

    def pop(self, key: str) -> Any:
        return self._modules.pop(key)

    def clear(self) -> None:
        self._modules.clear()

    def update(self, modules: Mapping[str, Module] | Iterable[tuple[str, Module]]) -> None:
        for key, module in dict(modules).items():
            self[key] = module
