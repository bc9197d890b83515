"""The base of every layer and model."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Protocol, Self

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.missing import refusing
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.provenance import Scope, current_scope, is_ours, place_within
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device
from tinygrad_edu.nn.modules.support.hooks import HasHooks
from tinygrad_edu.nn.modules.support.members import (
    HasMembers,
    called_before_made,
    needs_an_instance,
    takes_arguments,
)
from tinygrad_edu.nn.modules.support.state import IncompatibleKeys, load_state
from tinygrad_edu.nn.parameter import Parameter, Uninitialized
from tinygrad_edu.operations.gradients import clear_grads
from tinygrad_edu.operations.making.conversion import wanted_dtype


class _HasForward[**Params, Result](Protocol):
    """It lets a type checker give ``model(x)`` the types of that model's `forward`."""

    def forward(self, *args: Params.args, **kwargs: Params.kwargs) -> Result: ...


class Module(HasMembers, HasHooks):
    """A function with parameters. Make the layers in `__init__`, and use them in `forward`.

    >>> class Net(nn.Module):
    ...     def __init__(self):
    ...         super().__init__()
    ...         self.hidden, self.out = nn.Linear(4, 8), nn.Linear(8, 3)
    ...
    ...     def forward(self, x):
    ...         return self.out(self.hidden(x).relu())
    >>> [name for name, _ in Net().named_parameters()]
    ['hidden.weight', 'hidden.bias', 'out.weight', 'out.bias']
    """

    training: bool

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        module = super().__new__(cls)
        if args and isinstance(args[0], Tensor) and not takes_arguments(cls.__init__):
            raise called_before_made(module, args[0])
        return module

    def __init__(self, *args: Any) -> None:
        if args:
            raise called_before_made(self, args[0])
        super().__init__()
        self.training = True

    def _missing_forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(
            f"{type(self).__name__} has no `forward` method. Check its spelling and indentation."
        )

    forward: Callable[..., Any] = _missing_forward

    _forward_is_ours = False

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        code = getattr(cls.forward, "__code__", None)
        cls._forward_is_ours = code is not None and is_ours(code)

    def _call(self, *args: Any, **kwargs: Any) -> Any:
        """Run `forward`, and the hooks. A drawing puts a box around what it computes."""
        outer = current_scope.get()
        place = place_within(outer) if self._forward_is_ours else None
        try:
            current_scope.set(Scope(outer, self, place))
            if self._hooks is not None:
                result = self._forward_with_hooks(args, kwargs)
            elif len(args) == 1 and not kwargs:  # the usual call, which Python makes much faster
                result = self.forward(args[0])
            else:
                result = self.forward(*args, **kwargs)
        finally:
            current_scope.set(outer)
        if outer is None:
            for listener in events.model_called:
                listener(self, args, result)
        return result

    if TYPE_CHECKING:

        def __call__[**Params, Result](
            self: _HasForward[Params, Result], *args: Params.args, **kwargs: Params.kwargs
        ) -> Result: ...

    else:
        __call__ = _call

    # Walking the tree

    def named_children(self) -> Iterator[tuple[str, Module]]:
        """The modules directly inside this one, each once."""
        seen = set()
        for name, child in self._modules.items():
            if child is not None and id(child) not in seen:
                seen.add(id(child))
                yield name, child

    def named_modules(
        self, memo: set[Module] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Module]]:
        """This module and all those inside it, with their dotted paths."""
        memo = set() if memo is None else memo
        if self not in memo:
            if remove_duplicate:
                memo.add(self)
            yield prefix, self
            for name, child in self._modules.items():
                if child is not None:
                    yield from child.named_modules(memo, _path(prefix, name), remove_duplicate)

    def _named_tensors(
        self, kind: str, prefix: str, recurse: bool, remove_duplicate: bool
    ) -> Iterator[tuple[str, Any]]:
        seen = set()
        modules = (
            self.named_modules(None, prefix, remove_duplicate) if recurse else [(prefix, self)]
        )
        for path, module in modules:
            for name in list(module._names[kind]):
                tensor = vars(module)[name]
                if tensor is not None and not (remove_duplicate and id(tensor) in seen):
                    seen.add(id(tensor))
                    yield _path(path, name), tensor

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        """Each parameter with its path, such as ``"hidden.weight"``. A shared one comes once."""
        return self._named_tensors("parameter", prefix, recurse, remove_duplicate)

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        """Each buffer with its path."""
        return self._named_tensors("buffer", prefix, recurse, remove_duplicate)

    def children(self) -> Iterator[Module]:
        """The modules directly inside this one."""
        return (child for _, child in self.named_children())

    def modules(self, remove_duplicate: bool = True) -> Iterator[Module]:
        """This module and all those inside it."""
        return (module for _, module in self.named_modules(remove_duplicate=remove_duplicate))

    @needs_an_instance
    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """Everything that training changes. This is what an optimizer takes."""
        return (parameter for _, parameter in self.named_parameters(recurse=recurse))

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        """The tensors that are saved with the module but not learned."""
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def get_submodule(self, target: str) -> Module:
        """The module at a dotted path, such as ``"encoder.layers.0"``."""
        return self._member_at(target, "module") if target else self

    def get_parameter(self, target: str) -> Parameter:
        """The parameter at a dotted path."""
        return self._member_at(target, "parameter")  # type: ignore[no-any-return]

    def get_buffer(self, target: str) -> Tensor:
        """The buffer at a dotted path."""
        return self._member_at(target, "buffer")  # type: ignore[no-any-return]

    def _member_at(self, target: str, kind: str) -> Any:
        path, _, name = target.rpartition(".")
        owner = self.get_submodule(path)
        if name not in owner._names[kind]:
            known = ", ".join(owner._names[kind]) or "none"
            raise AttributeError(f"{owner._get_name()} has no {kind} {name!r}. It has {known}.")
        return vars(owner)[name]

    def apply(self, fn: Callable[[Module], object]) -> Self:
        """Call `fn` on every module inside this one, and then on this one."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    # Modes and dtypes

    def train(self, mode: bool = True) -> Self:
        """Switch to training mode, in which dropout drops and batch norm uses the batch."""
        if not isinstance(mode, bool):
            raise ValueError("train() only sets the mode, True or False. To train, use a Trainer.")
        vars(self)["training"] = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        """Switch to evaluation mode. This does not stop the recording: `no_grad` does."""
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Freeze or unfreeze all the parameters."""
        for parameter in self.parameters():
            parameter.requires_grad_(requires_grad)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradients of all the parameters."""
        clear_grads(self.parameters(), set_to_none)

    def to(
        self,
        *args: Any,
        dtype: dtypes.dtype | None = None,
        device: Device = None,
        non_blocking: bool = False,
    ) -> Self:
        """Convert floating-point parameters and buffers in place. The only device is the CPU."""
        dtype = wanted_dtype(args, dtype, device)
        if dtype is None:
            return self
        if dtypes.to_numpy(dtype).kind != "f":
            raise TypeError(f"A module's parameters must stay floats, and cannot become {dtype}.")
        return self._apply(lambda x: x.to(dtype) if x.is_floating_point() else x)

    def _apply(self, fn: Callable[[Tensor], Tensor]) -> Self:
        """Convert every tensor. A subclass that keeps tensors of its own can add to this."""
        for child in self.children():
            child._apply(fn)
        for tensor in (*self.parameters(recurse=False), *self.buffers(recurse=False)):
            tensor.data = fn(tensor.data)
            tensor._grad = None if tensor._grad is None else fn(tensor._grad)
        return self

    # torchmetrics looks at where `fn` was written, so that these leave its sums as they are.

    def float(self) -> Self:
        """Convert to float32."""
        return self._apply(lambda x: x.float() if x.is_floating_point() else x)

    def double(self) -> Self:
        """Convert to float64."""
        return self._apply(lambda x: x.double() if x.is_floating_point() else x)

    def half(self) -> Self:
        """Convert to float16."""
        return self._apply(lambda x: x.half() if x.is_floating_point() else x)

    bfloat16 = refusing("bfloat16")

    def type(self, dst_type: Any) -> Self:
        """Convert to a dtype, or to that of an old tensor type such as `FloatTensor`."""
        return self.to(Tensor().type(dst_type).dtype)

    def cpu(self) -> Self:
        """The module itself: it is on the CPU already."""
        return self

    def cuda(self, device: Device = None) -> Self:
        """Raises, as on a machine with no GPU, unless there is no tensor to move."""
        return self.to("cuda") if [*self.parameters(), *self.buffers()] else self

    # Saving and showing

    def state_dict(
        self, *, destination: Any = None, prefix: str = "", keep_vars: bool = False
    ) -> dict[str, Any]:
        """The parameters and buffers by path. They share the module's memory: copy them to keep."""
        state: dict[str, Any] = OrderedDict() if destination is None else destination
        for name, tensor in (*self._parameters.items(), *self._buffers.items()):
            if tensor is not None and name not in self._unsaved_buffers:
                as_it_is = keep_vars or isinstance(tensor, Uninitialized)
                state[prefix + name] = tensor if as_it_is else tensor.detach()
        for name, child in self._modules.items():
            if child is not None:
                child.state_dict(destination=state, prefix=f"{prefix}{name}.", keep_vars=keep_vars)
        return state

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> IncompatibleKeys:
        """Copy in the values of a `state_dict`. If it does not fit, nothing changes.

        With `assign`, the module takes the given tensors themselves in place of its own.
        """
        return load_state(self, state_dict, strict, assign)

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *_: Any) -> None:
        """A subclass may rename keys here, or take out those that it loads by itself."""

    def extra_repr(self) -> str:
        """The settings that show between the brackets when the module is printed."""
        return ""

    def _get_name(self) -> str:
        return type(self).__name__

    def _child_lines(self) -> list[str]:
        return [f"({name}): {child!r}" for name, child in self._modules.items()]

    def __repr__(self) -> str:
        settings, children = self.extra_repr().splitlines(), self._child_lines()
        if len(settings) <= 1 and not children:
            return f"{self._get_name()}({''.join(settings)})"
        body = "\n".join(settings + children).replace("\n", "\n  ")
        return f"{self._get_name()}(\n  {body}\n)"


def _path(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name
