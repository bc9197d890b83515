"""How a module keeps track of its parameters, buffers and submodules.

They are ordinary attributes, so reading ``self.weight`` costs nothing. Assigning one also notes
its name under its kind.
"""

from __future__ import annotations  # so that `inspect.signature` needs no late import

import functools
import inspect
from collections.abc import (
    Callable,
    ItemsView,
    Iterator,
    KeysView,
    Mapping,
    MutableMapping,
    ValuesView,
)
from typing import TYPE_CHECKING, Any, cast

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.nn.parameter import Buffer, Parameter

if TYPE_CHECKING:
    from tinygrad_edu.nn.modules.module import Module

    _Dict = object  # a type checker cannot follow a class that is both
else:
    _Dict = dict


class Members(MutableMapping[str, Any], _Dict):
    """One kind of a module's attributes, as a live dict in the order they were added.

    Other packages expect all that a dict can do, but the values stay in the module.
    """

    def __init__(self, attributes: dict[str, Any], kind: str) -> None:
        if "_names" not in attributes:
            raise AttributeError(
                "A module cannot take parameters or layers before Module.__init__() has run. "
                "Make `super().__init__()` the first line of your __init__."
            )
        self.attributes = attributes
        self.names: dict[str, None] = attributes["_names"][kind]

    def __getitem__(self, name: str) -> Any:
        if name not in self.names:
            raise KeyError(name)
        return self.attributes[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self.names[name] = None
        self.attributes[name] = value

    def __delitem__(self, name: str) -> None:
        del self.names[name], self.attributes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self.names)

    def copy(self) -> dict[str, Any]:
        return {name: self.attributes[name] for name in self.names}

    def keys(self) -> KeysView[str]:
        return self.names.keys()

    def values(self) -> ValuesView[Any]:
        return self.copy().values()

    def items(self) -> ItemsView[str, Any]:
        return self.copy().items()

    def popitem(self) -> tuple[str, Any]:
        name, _ = self.copy().popitem()
        return name, self.pop(name)

    def clear(self) -> None:
        for name in list(self.names):
            del self[name]

    def __or__(self, other: Any) -> Any:
        return self.copy() | other

    def __ne__(self, other: object) -> bool:
        return self.copy() != other

    def __reduce__(self) -> Any:
        return dict, (self.copy(),)

    def __repr__(self) -> str:
        return repr(self.copy())


class HasMembers:
    """The part of `Module` that sorts attributes into parameters, buffers and submodules."""

    _names: dict[str, dict[str, None]]
    _unsaved_buffers: set[str]

    def __init__(self) -> None:
        vars(self)["_names"] = {"parameter": {}, "buffer": {}, "module": {}}
        self._unsaved_buffers = set()

    @property
    def _parameters(self) -> Members:
        return Members(vars(self), "parameter")

    @property
    def _buffers(self) -> Members:
        return Members(vars(self), "buffer")

    @property
    def _modules(self) -> Members:
        return Members(vars(self), "module")

    @_modules.setter
    def _modules(self, modules: Mapping[str, Any]) -> None:
        modules = dict(modules)  # it may be our own, which is about to be cleared
        self._modules.clear()
        self._modules.update(modules)

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        """Add a parameter. Assigning one to an attribute does the same."""
        self._register("parameter", name, param, Parameter)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Add a tensor that is saved with the module but not learned, such as a running mean."""
        self._register("buffer", name, tensor, Tensor)
        (self._unsaved_buffers.discard if persistent else self._unsaved_buffers.add)(name)

    def add_module(self, name: str, module: Module | None) -> None:
        """Add a submodule. Assigning one to an attribute does the same."""
        self._register("module", name, module, HasMembers)

    register_module = add_module

    def _register(self, kind: str, name: str, value: Any, expected: type) -> None:
        members = Members(vars(self), kind)
        if not isinstance(name, str):
            raise TypeError(f"A {kind}'s name must be a string, not {type(name).__name__}.")
        if not name or "." in name:
            raise KeyError(f"A {kind}'s name cannot be empty or hold a dot, as {name!r} does.")
        if name not in members.names and (name in vars(self) or hasattr(type(self), name)):
            raise KeyError(f"The attribute {name!r} already exists.")
        if value is not None and not isinstance(value, expected):
            raise TypeError(_wrong_kind(kind, name, value))
        members[name] = value

    def _kind_of(self, name: str) -> str | None:
        kinds = vars(self).get("_names", {})
        return next((kind for kind, names in kinds.items() if name in names), None)

    def __setattr__(self, name: str, value: Any) -> None:
        kind = old_kind = self._kind_of(name)
        if isinstance(value, Parameter):
            kind = "parameter"
        elif isinstance(value, HasMembers) and old_kind != "parameter":
            kind = "module"
        elif isinstance(value, Buffer) and old_kind in (None, "buffer"):
            vars(self).pop(name, None)
            return self.register_buffer(name, value, value.persistent)
        if kind is None:
            object.__setattr__(self, name, value)
        elif kind != old_kind:
            members = Members(vars(self), kind)
            if name in vars(self):
                delattr(self, name)
            members[name] = value
        else:
            expected = {"parameter": Parameter, "buffer": Tensor, "module": HasMembers}[kind]
            self._register(kind, name, value, expected)

    def __delattr__(self, name: str) -> None:
        if kind := self._kind_of(name):
            del self._names[kind][name]
            self._unsaved_buffers.discard(name)
        object.__delattr__(self, name)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def _wrong_kind(kind: str, name: str, value: Any) -> str:
    if isinstance(value, type):
        return (
            f"{value.__name__} is a class, where a {kind} is needed: write {value.__name__}(...)."
        )
    message = f"Cannot assign {type(value).__name__} as the {kind} {name!r}."
    if kind == "module" and isinstance(value, list | tuple):
        message += " Spread a list out, as in `nn.Sequential(*layers)`, or use nn.ModuleList."
    elif kind == "module" and callable(value):
        message += " A function has a layer that stands for it, as nn.ReLU() does for relu."
    elif kind == "parameter":
        message += (
            " Wrap it in nn.Parameter(...), or keep the parameter and change its values with "
            f"`.{name}.copy_(...)` inside `with no_grad():`."
        )
    return message


def takes_arguments(init: Callable[..., None]) -> bool:
    return len(inspect.signature(init).parameters) > 1


def needs_an_instance[Method: Callable[..., Any]](method: Method) -> Method:
    """Explain `Net.parameters()`, for which Python would only say that `self` is missing."""

    @functools.wraps(method)
    def checked(*args: Any, **kwargs: Any) -> Any:
        if not args:
            raise TypeError(
                f"{method.__name__}() was called on a class. Make the model first, with the "
                f"brackets: `model = Net()`, and then call `model.{method.__name__}()`."
            )
        return method(*args, **kwargs)

    return cast(Method, checked)


def called_before_made(layer: object, argument: object) -> TypeError:
    """The error for an argument that a layer's `__init__` has no use for."""
    name = type(layer).__name__
    if isinstance(argument, Tensor):
        return TypeError(
            f"{name} is a class, and was called on a tensor. Make the layer first, with "
            f"`layer = {name}()`, and then call `layer(x)`."
        )
    return TypeError(f"Module.__init__ takes no arguments, but {name} passed it {argument!r}.")
