"""Modules that hold other modules."""

from __future__ import annotations

import operator
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any, Self, overload

from tinygrad_edu.nn.modules.module import Module


class Sequential(Module):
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

    def append(self, module: Module) -> Self:
        """Add a layer at the end."""
        self.add_module(str(len(self)), module)
        return self

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[Module]:
        return iter(self._modules.values())

    @overload
    def __getitem__(self, index: int) -> Module: ...
    @overload
    def __getitem__(self, index: slice) -> Sequential: ...
    def __getitem__(self, index: int | slice) -> Module:
        if isinstance(index, slice):
            return Sequential(OrderedDict(list(self._modules.items())[index]))
        return list(self)[operator.index(index)]

    def __setitem__(self, index: int, module: Module) -> None:
        setattr(self, list(self._modules)[index], module)
