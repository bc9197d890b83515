"""Your own operation: write its forward and its backward, and the engine does the rest."""

import functools
import inspect
import weakref
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, Value, Version, raw, tick, wrap
from tinygrad_edu.core.messages import errors
from tinygrad_edu.core.node import Node
from tinygrad_edu.core.recording.custom_nodes import JointNode, Label
from tinygrad_edu.core.recording.grad_mode import is_grad_enabled, no_grad, set_grad_enabled
from tinygrad_edu.operations.inplace import write


class FunctionCtx:
    """Carries what `forward` knows over to `backward`. Set any attribute on it."""

    needs_input_grad: tuple[bool, ...]

    def __init__(self) -> None:
        self._saved: list[Any] | None = []
        self._saved_at = 0
        self._constant: tuple[Tensor, ...] = ()
        self._dirty: tuple[Tensor, ...] = ()
        self._materialize = True
        self._node: weakref.ref[Node] | None = None

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        """Keep tensors for `backward`, which raises if they have been changed in place since."""
        for tensor in tensors:
            if tensor is not None:
                errors.require_tensor(tensor, "save_for_backward")
        self._saved = list(tensors)

    @property
    def saved_tensors(self) -> tuple[Tensor, ...]:
        """What was given to `save_for_backward`."""
        node = self._node() if self._node else None
        if node is not None and self._saved is None:
            raise errors.graph_already_used(node)
        tensors = [x.restore() if isinstance(x, _SavedResult) else x for x in self._saved or ()]
        for tensor in tensors:
            if node and tensor is not None and tensor._version.written_at > self._saved_at:
                raise errors.saved_value_overwritten(node, 0, tensor._version)
        return tuple(tensors)

    def mark_non_differentiable(self, *outputs: Tensor) -> None:
        """Say that no gradient flows back from these outputs."""
        self._constant = outputs

    def mark_dirty(self, *inputs: Tensor) -> None:
        """Say that `forward` changed these inputs in place, and returns them."""
        self._dirty = inputs

    def set_materialize_grads(self, value: bool) -> None:
        """Choose whether an unused output's gradient comes as zeros (the default) or None."""
        self._materialize = value


class _SavedResult:
    """A saved output, with only a weak link to its node: a strong one would make a cycle."""

    def __init__(self, array: Array, version: Version, node: Node) -> None:
        self._array, self.version, self.node = array, version, weakref.ref(node)

    def restore(self) -> Tensor:
        return wrap(self._array, self.version, self.node())


class _FunctionNode(JointNode):
    ctx: FunctionCtx

    def saved_arrays(self, edges: Any, recording: bool = False) -> list[Any]:
        if self.released and self.ctx._saved != []:
            raise errors.graph_already_used(self)
        return self.values

    def release(self) -> None:
        self.released = True
        self.keep_at_most(self.limit)

    def keep_at_most(self, limit: int) -> None:
        super().keep_at_most(limit)
        saved = self.ctx._saved if self.released else None
        if any(x is not None and x._array.size > limit for x in saved or ()):
            self.ctx._saved = None

    def name(self) -> str:
        return f"{self.primitive.name}Backward"


class Function:
    """An operation whose derivative you write yourself. Check it with `gradcheck`.

    `backward` gets the gradient of each output, and returns one for each input, or None. Set
    `formula` to how you would write that on a board, and the stepper shows it.

    >>> class Square(tg.autograd.Function):
    ...     formula = "{grad} · 2 · {x}"
    ...
    ...     @staticmethod
    ...     def forward(ctx, x):
    ...         ctx.save_for_backward(x)
    ...         return x * x
    ...
    ...     @staticmethod
    ...     def backward(ctx, grad):
    ...         (x,) = ctx.saved_tensors
    ...         return grad * 2 * x
    >>> x = tg.tensor(3.0, requires_grad=True)
    >>> Square.apply(x).backward()
    >>> x.grad
    tensor(6.)
    """

    formula: ClassVar[str | None] = None
    forward: Callable[..., Any]
    backward: Callable[..., Any]
    setup_context: ClassVar[Callable[..., None] | None] = None

    def __call__(self, *args: Any) -> Any:
        name = type(self).__name__
        raise RuntimeError(f"Call `{name}.apply(...)` in place of `{name}()(...)`.")

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """Run `forward`, and record the operation in the graph as one node."""
        if not hasattr(cls, "forward"):
            raise NotImplementedError(f"{cls.__name__} needs a static method `forward`.")
        ctx = FunctionCtx()
        leading = () if cls.setup_context else (ctx,)
        bound = inspect.signature(cls.forward).bind(*leading, *args, **kwargs)
        if cls.setup_context:
            bound.apply_defaults()
        args = bound.args[len(leading) :]
        ctx.needs_input_grad = tuple(isinstance(arg, Tensor) and arg.requires_grad for arg in args)
        with no_grad():
            returned = cls.forward(*bound.args, **bound.kwargs)
            if cls.setup_context:
                cls.setup_context(ctx, args, returned)
        if not (is_grad_enabled() and any(ctx.needs_input_grad)):
            return returned
        names = list(bound.arguments)[len(leading) :]
        names = names if len(names) == len(args) else [f"input{i}" for i in range(len(args))]
        outputs = _record(
            cls, ctx, names, args, returned if isinstance(returned, tuple) else (returned,)
        )
        return outputs if isinstance(returned, tuple) else outputs[0]


def _record(
    function: type[Function],
    ctx: FunctionCtx,
    names: list[str],
    args: tuple[Any, ...],
    outputs: tuple[Any, ...],
) -> tuple[Any, ...]:
    if not all(any(tensor is output for output in outputs) for tensor in ctx._dirty):
        raise RuntimeError(f"{function.__name__}.forward must return what it marks as dirty.")
    results = [_result_for(output, args, ctx) for output in outputs]
    layouts = [(x._array.shape, x._array.dtype) if isinstance(x, Tensor) else None for x in outputs]
    shapes = [arg._array.shape if isinstance(arg, Tensor) else None for arg in args]
    formula = function.formula or f"{function.__name__}.backward({{grad}})"
    pull_back = functools.partial(_call_backward, function, ctx, layouts, shapes)
    node = _FunctionNode(Label(function.__name__, names, formula), args, results, pull_back)
    node.ctx, ctx._node = ctx, weakref.ref(node)

    returned = list(outputs)
    for position, (output, result) in enumerate(zip(outputs, results, strict=True)):
        if result is None or result._node is None:
            if isinstance(output, Tensor) and output.requires_grad:  # an input, or a view of one
                returned[position] = wrap(output._array, output._version)
            continue
        saved = _SavedResult(result._array, result._version, result._node)
        dirty = any(output is tensor for tensor in ctx._dirty)
        if dirty or not any(output is arg for arg in args):
            ctx._saved = [saved if x is output else x for x in ctx._saved or ()]
        returned[position] = write(output, result, is_result=True) if dirty else result
    ctx._saved_at, ctx._dirty, ctx._constant = tick(), (), ()
    return tuple(returned)


def _result_for(output: Any, args: tuple[Any, ...], ctx: FunctionCtx) -> Tensor | None:
    """The tensor that carries an output's history, or None if the output has no gradient."""
    if not isinstance(output, Tensor) or not output.is_floating_point():
        return None
    if any(output is tensor for tensor in ctx._constant):
        return None
    if any(isinstance(arg, Tensor) and arg._version is output._version for arg in args):
        with no_grad():  # a copy, or a write to one would bypass the other's history
            return output.clone()
    return wrap(output._array, output._version)


def _call_backward(
    function: type[Function],
    ctx: FunctionCtx,
    layouts: list[Any],
    shapes: list[Any],
    grads: list[Value],
) -> list[Value]:
    """Hand the user's `backward` tensors, and check what comes back."""
    name = function.__name__
    if not hasattr(function, "backward"):
        raise NotImplementedError(f"{name} needs a static method `backward`.")
    recording = any(isinstance(grad, Tensor) for grad in grads)
    given = []
    for grad, layout in zip(grads, layouts, strict=True):
        if grad is None and layout is not None and ctx._materialize:
            grad = np.zeros(*layout)
        given.append(grad if grad is None or isinstance(grad, Tensor) else wrap(np.array(grad)))
    with set_grad_enabled(recording):
        returned = function.backward(ctx, *given)
    parts = list(returned) if isinstance(returned, tuple | list) else [returned]
    if len(parts) < len(shapes) or any(part is not None for part in parts[len(shapes) :]):
        raise RuntimeError(
            f"{name}.backward returned {len(parts)} gradients, but forward took {len(shapes)} "
            "inputs. Return one for each, with None for those that need none."
        )
    for position, (part, shape) in enumerate(zip(parts, shapes, strict=False)):
        if part is not None:
            _check_gradient(name, position, part, shape)
    return [part if recording or part is None else raw(part).copy() for part in parts]


def _check_gradient(name: str, position: int, part: Any, shape: Any) -> None:
    if shape is None:
        raise RuntimeError(
            f"{name}.backward must return None for input {position}: it is no tensor."
        )
    errors.require_tensor(part, f"The engine, from {name}.backward,")
    sizes = zip(reversed(shape), reversed(part.shape), strict=False)
    if part.ndim < len(shape) or any(size not in (1, wider) for size, wider in sizes):
        raise RuntimeError(
            f"{name}.backward returned a gradient of shape {list(part.shape)} for input "
            f"{position}, which has shape {list(shape)}. Is a transpose or a sum missing?"
        )


def once_differentiable(backward: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a `backward` that cannot itself be differentiated, so that trying to is an error."""

    class Refusal(Function):
        @staticmethod
        def forward(ctx: FunctionCtx, inner: FunctionCtx, _: Tensor, *grads: Any) -> Any:
            return backward(inner, *grads)

        @staticmethod
        def backward(ctx: FunctionCtx, *grads: Any) -> Any:
            raise RuntimeError("A backward marked @once_differentiable was differentiated again.")

    @functools.wraps(backward)
    def guarded(ctx: FunctionCtx, *grads: Any) -> Any:
        anchor = wrap(np.zeros(()), node=ctx._node() if ctx._node else None)
        return Refusal.apply(ctx, anchor, *grads)

    return guarded
