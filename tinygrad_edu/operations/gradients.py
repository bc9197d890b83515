"""A tensor's dealings with the graph: starting a backward pass, and asking for gradients."""

import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.backward import add_to_grad, run_backward, seed, source_of
from tinygrad_edu.core.base import Tensor, TensorBase, Version, tick, wrap
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.node import Node, Source
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.cuts import cut_from
from tinygrad_edu.core.observers.provenance import user_place
from tinygrad_edu.core.recording.hooks import RemovableHandle

type Tensors = Tensor | Sequence[Tensor]
type Inputs = Tensors | Mapping[str, Tensor]
type Gradients = Tensor | Sequence[Tensor | None] | None


def as_list(tensors: Any, count_if_none: int = 0) -> list[Any]:
    if tensors is None:
        return [None] * count_if_none
    if isinstance(tensors, Mapping):
        return list(tensors.values())
    return [tensors] if isinstance(tensors, TensorBase) else list(tensors)


def cannot_disallow_accumulation() -> NotImplementedError:
    return NotImplementedError(
        "disallow_implicit_grad_accumulation=True is not supported: many operations here are built "
        "from simpler ones that use an input twice. To see where gradients add up, use `Backprop`."
    )


def targets_of(inputs: Sequence[Tensor]) -> list[Source]:
    if not inputs:
        raise RuntimeError("`inputs` is empty, so there is nothing to differentiate by.")
    for tensor in inputs:
        require_tensor(tensor, "`inputs`")
        _require_grad(tensor, "A gradient cannot be taken with respect to")
    return [source_of(tensor) for tensor in inputs]


def backward_from(
    tensors: Tensors,
    grad_tensors: Gradients = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    inputs: Inputs | None = None,
) -> None:
    """`Tensor.backward`, from several tensors at once."""
    outputs = as_list(tensors)
    _backward(outputs, as_list(grad_tensors, len(outputs)), retain_graph, create_graph, inputs)


def _backward(
    outputs: list[Tensor],
    gradients: list[Tensor | None],
    retain_graph: bool | None,
    create_graph: bool,
    inputs: Inputs | None,
) -> None:
    chosen = [] if inputs is None else list(dict.fromkeys(as_list(inputs)))  # each only once
    targets = None if inputs is None else targets_of(chosen)
    start = seed(outputs, gradients, create_graph)
    for before in events.before_backward:
        before(outputs, start)
    arrived = run_backward(
        start, targets, retain_graph=retain_graph, create_graph=create_graph, fill_grads=True
    )
    for tensor in chosen:
        if (
            tensor._node is not None
            and tensor._node in arrived
            and tensor._node.retained_by is None
        ):
            add_to_grad(tensor, arrived[tensor._node])
    for after in events.after_backward:
        after(outputs, arrived)


def backward(
    self: Tensor,
    gradient: Tensor | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    inputs: Inputs | None = None,
    *,
    disallow_implicit_grad_accumulation: bool = False,
) -> None:
    """Add this tensor's derivative by each leaf that it was computed from to that leaf's `.grad`.

    Args:
        gradient: the upstream gradient. It may be left out if the tensor is one number.
        retain_graph: keep the saved values, so that backward can run again.
        create_graph: record the backward pass too, so that gradients can be differentiated.
        inputs: fill in `.grad` for these tensors only.
        disallow_implicit_grad_accumulation: PyTorch's option, which must stay False here.

    >>> x = tg.tensor(3.0, requires_grad=True)
    >>> (x * x).backward()
    >>> x.grad
    tensor(6.)
    """
    if disallow_implicit_grad_accumulation:
        raise cannot_disallow_accumulation()
    _backward([self], [gradient], retain_graph, create_graph, inputs)


def grad_fn(self: Tensor) -> Node | None:
    """The operation that made this tensor, or None for a leaf."""
    if self._view is not None:
        self._view.catch_up(self, apply)
    return self._node


def requires_grad_(self: Tensor, requires_grad: bool = True) -> Tensor:
    """Choose whether backward works out this leaf's gradient."""
    if grad_fn(self) is not None:
        if not requires_grad:
            raise RuntimeError(
                "requires_grad can only be changed on a leaf, and this tensor was computed from "
                "others. To use its value without its history, write `.detach()`."
            )
    elif requires_grad and self._array.dtype.kind != "f":
        raise RuntimeError(
            "Only tensors of floating point dtype can require gradients, and this is "
            f"{self.dtype}. Write 2.0 in place of 2, or convert with `.float()`."
        )
    else:
        self._requires_grad = bool(requires_grad)
        if requires_grad:
            self._view = None  # a leaf's history starts with itself
    return self


def retain_grad(self: Tensor) -> None:
    """Have backward fill in `.grad`, although this tensor is no leaf."""
    _require_grad(self, "retain_grad has no use for")
    if self._node is not None:
        self._node.retained_by = weakref.ref(self)


def register_hook(self: Tensor, hook: Callable[[Tensor], Tensor | None]) -> RemovableHandle:
    """Call `hook` with this tensor's gradient during backward. It may return a replacement."""
    _require_grad(self, "A hook would never run on")
    if self._node is not None:
        hooks = self._node.hooks = self._node.hooks or {}
    else:
        hooks = self._hooks = self._hooks or {}
    return RemovableHandle(hooks, hook)


def _require_grad(tensor: Tensor, complaint: str) -> None:
    if not tensor.requires_grad:
        raise RuntimeError(f"{complaint} a tensor that does not require grad.")


def detach_(self: Tensor) -> Tensor:
    """Cut this tensor from its history, making it a leaf."""
    if self._view is not None:
        raise RuntimeError("A view cannot be detached in place. Use `detach()`.")
    self._cut = cut_from(self, ".detach_()")
    self._node, self._requires_grad = None, False
    return self


def set_grad(self: Tensor, grad: Tensor | None) -> None:
    if grad is not None:
        require_tensor(grad, "`.grad`")
        if (grad.shape, grad.dtype) != (self.shape, self.dtype):
            raise RuntimeError(
                f"A gradient of {grad.dtype} {list(grad.shape)} does not fit a tensor of "
                f"{self.dtype} {list(self.shape)}."
            )
    self._grad = grad


def get_data(self: Tensor) -> Tensor:
    """The same memory with no history. Unlike with `detach`, backward cannot see writes to it."""
    version = Version()
    version.hides_from = self._version.hides_from or self._version
    data = wrap(self._array, version)
    data._cut = cut_from(self, ".data")
    return data


def set_data(self: Tensor, data: Tensor) -> None:
    require_tensor(data, "`.data`")
    if self._requires_grad and not data.is_floating_point():
        raise RuntimeError("A tensor that requires grad can only hold floats.")
    if data._array is not self._array:
        # Graphs keep the array that they used, so they stay true to it.
        self._array, self._version, self._view = data._array, get_data(data)._version, None
        self._version.assigned_at, self._version.touched_from = tick(), user_place()


def clear_grads(parameters: Iterable[Tensor], set_to_none: bool) -> None:
    """Backward adds to `.grad`, so each step of training starts with this."""
    for parameter in parameters:
        if set_to_none:
            parameter._grad = None
        elif parameter._grad is not None:
            parameter._grad = parameter._grad.detach() if parameter._grad._node else parameter._grad
            parameter._grad.zero_()
