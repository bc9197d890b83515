"""Mistakes in the order of zero_grad, backward and step."""

import weakref
from typing import Any

import numpy as np

from tinygrad_edu import optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import TensorBase
from tinygrad_edu.core.observers.keeping import Dropped
from tinygrad_edu.core.observers.provenance import line_of
from tinygrad_edu.mistakes.records import Recent, Record, nothing, optimizers
from tinygrad_edu.mistakes.searching import leaves_behind, mentions, user_frames, user_variables
from tinygrad_edu.mistakes.warning import warn

PASSES_WITHOUT_STEP = 20
_PASSES_ACCUMULATED = 100
_NOT_CARRIED = nothing, 0
_WHY_CLEAR = "backward() adds to `.grad`, so each update uses the sum of all gradients so far."


def note_accumulation(recent: Recent, leaf: Any) -> None:
    """Backward is about to add to a gradient, which is stale if an update has used it already.

    That is no mistake yet: a GAN's second pass does it, and clears the sum before the next step.
    """
    grad, memory = leaf._grad, leaf._version
    updated_at = max((memory.hides_from or memory).touched_at, memory.assigned_at)
    was_stale = recent.carried.get(id(leaf), _NOT_CARRIED)[0]() is grad
    if leaf._received is None or updated_at < leaf._received.moment:
        if was_stale and not grad._array.any():
            del recent.carried[id(leaf)]
    elif grad._version.changed_since(updated_at) or not grad._array.any():
        recent.carried.pop(id(leaf), None)  # it was cleared, or scaled on purpose
    elif not was_stale:
        recent.carried[id(leaf)] = weakref.ref(grad), leaf._received.moment
    elif memory.touched_from and "grad" in line_of(memory.touched_from).text.replace("_grad", ""):
        warn(
            "no zero_grad",
            f"This update by hand uses a gradient that was never cleared. {_WHY_CLEAR} After the "
            "update, write `w.grad = None` or `w.grad.zero_()`.",
            memory.touched_from,
        )


def check_carried(recent: Recent, optimizer: optim.Optimizer, record: Record) -> None:
    stale = []
    for param in optimizer._all_params():
        ref, arrived_at = recent.carried.pop(id(param), _NOT_CARRIED)
        grad = ref()
        # A write that is no step, such as clipping the weights, does not make a gradient stale.
        is_from_before = arrived_at < record.stepped_at
        if grad is not None and grad is param._grad and is_from_before and grad._array.any():
            stale.append(param)
    recent.carried = {key: old for key, old in recent.carried.items() if old[0]() is not None}
    if stale and record.steps and record.is_news("no zero_grad"):
        warn(
            "no zero_grad",
            f"The gradients of {recent.name_of(stale)} were not cleared after the last step. "
            f"{_WHY_CLEAR} Call `optimizer.zero_grad()` before each backward().",
        )


def check_step_has_gradients(recent: Recent, optimizer: optim.Optimizer, record: Record) -> None:
    """An optimizer that has worked once may have its reasons for an empty step later."""
    params = optimizer._all_params()
    received = [p for p in params if p._received and p._received.moment > record.stepped_at]
    if any(map(_has_gradient, received)) or any(_was_set_by_hand(p, record) for p in params):
        record.has_worked = True
    elif any(_is_nonzero(p._received.grad) for p in received if p._received):
        if record.is_news("zero_grad too late"):
            warn(
                "zero_grad too late",
                "The gradients were cleared between backward() and this step, so it changes "
                "nothing. The order is `zero_grad()`, `backward()`, `step()`.",
            )
    elif _awaits_backward(recent, record, params) and record.is_news("no backward"):
        warn(
            "no backward",
            "No backward() came before this step, so it has no gradients to follow. Call "
            "`loss.backward()`, with the brackets, before `step()`.",
        )


def _has_gradient(param: Tensor) -> bool:
    return param._grad is not None and bool(param._grad._array.any())


def _was_set_by_hand(param: Tensor, record: Record) -> bool:
    """As from `autograd.grad`, or by a backward pass from before the optimizer was made."""
    return _has_gradient(param) and (param._received is None or not record.steps)


def _is_nonzero(grad: Any) -> bool:
    return isinstance(grad, Dropped) or bool(np.any(grad))


def _awaits_backward(recent: Recent, record: Record, params: list[Tensor]) -> bool:
    """Whether there was a forward pass. Without one, steps only drive a scheduler along."""
    if recent.backward_at > record.stepped_at:
        return False
    behind = [p for model in recent.live_models() for p in model.parameters()]
    behind = behind if recent.forward_at > record.stepped_at else []
    for _, value in user_variables():
        if isinstance(value, TensorBase) and value._node and value._node.order > record.stepped_at:
            behind += leaves_behind(value._node)
    return not set(params).isdisjoint(behind)


def check_steps_come(recent: Recent, leaves: dict[Any, Any]) -> None:
    """Many passes have gone by with no step. It could be accumulation, or a study of gradients."""
    leaf = next((leaf for leaf in leaves if isinstance(leaf, Tensor)), None)
    if leaf is None or leaf._grad is None:
        return
    passes = recent.passes_since_step
    repeats = passes >= _PASSES_ACCUMULATED and 2 * len(recent.losses_since_step) <= passes
    was_cleared = np.array_equal(leaf._grad._array, leaves[leaf])
    if not (was_cleared or repeats):
        return
    for optimizer, record in optimizers():
        if record.steps or leaf not in set(optimizer._all_params()):
            continue
        reads_gradients = any(mentions(frame.f_code, "grad") for frame in user_frames(2))
        is_unchanged = not leaf._version.changed_since(max(record.made_at, recent.step_at))
        if is_unchanged and not reads_gradients and record.is_news("no step"):
            warn(
                "no step",
                f"backward() has run {passes} times, and the optimizer has never stepped, so the "
                "weights have not changed. Call `optimizer.step()`, with the brackets, after it.",
            )
