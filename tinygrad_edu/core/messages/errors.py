"""The wording of the engine's errors: what was found, what was expected, and what to change."""

from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu.core.base import Shape, TensorBase, Version
from tinygrad_edu.core.observers.provenance import current_scope, layer_of, line_of

if TYPE_CHECKING:
    from tinygrad_edu.core.node import Node
    from tinygrad_edu.core.primitive import Primitive

_UPDATE_IN_PLACE = (
    "`w = w - lr * w.grad` makes a new tensor, and `w` is then no longer the leaf that collects "
    "gradients. Update it in place: `with no_grad(): w -= lr * w.grad`."
)


def in_layer(message: str) -> str:
    """Add to a message which layer of the model is running, if one is."""
    layer = layer_of(current_scope.get())
    return f"{message}\nThis happened in {layer}." if layer else message


def explain_failure(primitive: Primitive, values: list[Any], error: Exception) -> RuntimeError:
    """Say in our terms why NumPy refused. PyTorch raises RuntimeError for these."""
    shapes = [value.shape for value in values if isinstance(value, np.ndarray)]
    reason = primitive.explain_failure(*values) if primitive.explain_failure else None
    if reason is None and primitive.elementwise:
        reason = broadcast_mismatch(shapes)
    return RuntimeError(in_layer(f"{primitive.name}: {reason or error}"))


def broadcast_mismatch(shapes: list[Shape]) -> str | None:
    for a, b in combinations(shapes, 2):
        for size_a, size_b in zip(reversed(a), reversed(b), strict=False):
            if size_a != size_b and 1 not in (size_a, size_b):
                return (
                    f"shapes {list(a)} and {list(b)} do not broadcast: {size_a} meets {size_b}. "
                    "Shapes are lined up from the right, and each pair of sizes must be equal "
                    "or include a 1. Reshape one of them, for example with `unsqueeze`."
                )
    return None


def require_tensor(value: object, operation: str) -> None:
    if not isinstance(value, TensorBase):
        fix = "tg.tensor(data, dtype=tg.float32)"
        found = f"{operation} expects a tensor, but got {type(value).__name__}."
        raise TypeError(in_layer(f"{found} Convert data with `{fix}`."))


def graph_already_used(node: Node) -> RuntimeError:
    return RuntimeError(
        "Trying to backward through the graph a second time: the first backward() released "
        f"what `{node.primitive.name}` had saved ({line_of(node.place)}).\n"
        "Usually a tensor from the last step, such as a hidden state or a running loss, is part "
        "of this step's loss: cut it loose with `.detach()`. If you do mean to go through one "
        "graph twice, pass `retain_graph=True` the first time."
    )


def saved_value_overwritten(node: Node, slot: int, version: Version) -> RuntimeError:
    role = "the result" if slot == len(node.values) - 1 else "an input"
    writer = f"\n  changed at {line_of(version.written_from)}" if version.written_from else ""
    return RuntimeError(
        "A value needed for gradient computation has been modified by an inplace operation: "
        f"{role} of `{node.primitive.name}`."
        f"\n  used at    {line_of(node.place)}{writer}\n"
        "Write `y = y + 1` in place of `y += 1`, or change a `.clone()`. If an optimizer "
        "made the change, call backward() before step()."
    )


def no_graph(tensor: TensorBase) -> RuntimeError:
    advice = "Compute it from a tensor with `requires_grad=True`, outside `no_grad`."
    if tensor._cut is not None:
        how, place = tensor._cut
        advice = (
            f"The graph was cut by `{how}` at {line_of(place)}\n"
            "No gradient can pass that point. Compute the loss without it."
        )
        advice += f"\n{_UPDATE_IN_PLACE}" if ".grad" in line_of(place).text else ""
    return RuntimeError(
        "This tensor does not require grad and does not have a grad_fn, so there is no graph to "
        f"go back through. {advice}"
    )


def not_a_leaf(node: Node) -> str:
    message = "This tensor is not a leaf, so backward does not fill in its .grad."
    first: Node | Any = node
    while not isinstance(first, TensorBase) and first.primitive.name in ("add", "sub"):
        first = first.edges[0].source
    if isinstance(first, TensorBase) and first._grad is not None:
        return f"{message} It was computed at {line_of(node.place)}\n{_UPDATE_IN_PLACE}"
    return f"{message} If you want it to, call .retain_grad() on the tensor first."


def leaf_reshaped(then: Shape, now: Shape) -> RuntimeError:
    return RuntimeError(
        f"A leaf had shape {list(then)} in the forward pass and has {list(now)} now, so its "
        "gradient no longer fits. Change its shape before the forward pass, or after backward."
    )


def backward_of_many(shape: Shape) -> RuntimeError:
    return RuntimeError(
        f"grad can be implicitly created only for scalar outputs, and this one has shape "
        f"{list(shape)}. Reduce it to one number first, with `.mean()` or `.sum()`, or pass a "
        "gradient of that shape."
    )


def check_gradient(gradient: TensorBase, shape: Shape) -> None:
    require_tensor(gradient, "backward's gradient")
    if gradient._array.shape != shape:
        raise RuntimeError(
            f"The gradient has shape {list(gradient._array.shape)}, but the output that it "
            f"belongs to has shape {list(shape)}."
        )
