"""Listen to the engine. What runs on every step is here, and it has to be cheap."""

import math
import weakref
from collections.abc import Mapping
from typing import Any

from tinygrad_edu import nn, optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import tick
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.events import is_muted
from tinygrad_edu.core.observers.provenance import user_place
from tinygrad_edu.core.recording.grad_mode import grad_enabled
from tinygrad_edu.core.recording.switches import SwitchedAtOnce
from tinygrad_edu.mistakes.checks import (
    cuts,
    leaks,
    loading,
    losses,
    modes,
    numbers,
    order,
    twins,
    wiring,
)
from tinygrad_edu.mistakes.records import (
    FIRST_STEPS,
    MOST_MODELS,
    EvalCall,
    Record,
    records,
    this_thread,
)

_MOST_PLACES = 1000
_FIRST_PASSES, _SPOT_CHECK = 8, 256  # from one line: how many graphs are searched, then one in
_PASSES_FOR_A_NEW_OPTIMIZER = 64  # its first steps may each take several


def _model_called(model: nn.Module, args: tuple[Any, ...], output: Any) -> None:
    if not grad_enabled.on:
        if model.training and model._modules and not is_muted.on:
            modes.watch_evaluation(model, output)
        return
    recent = this_thread.recent
    began_after, recent.called_at = recent.called_at, tick()
    if not model.training or recent.searches_left:
        recent.forward_at = recent.called_at
        recent.models = [*recent.models[1 - MOST_MODELS :], weakref.ref(model)]
        if not model.training and not is_muted.on:
            moments = range(began_after, recent.called_at)
            recent.calls_in_eval.append(EvalCall(weakref.ref(model), user_place(), moments))


def _weighted_mean(labels: Tensor) -> None:
    recent = this_thread.recent
    if not is_muted.on:  # the last batch of an epoch may have one row, but not several in a row
        recent.lone_labels = recent.lone_labels + 1 if labels._array.size == 1 else 0
        if recent.lone_labels == FIRST_STEPS:
            losses.warn_that_class_weights_cancel()


def _graph_cut(tensor: Tensor, how: str) -> None:
    recent = this_thread.recent
    if recent.searches_left and not is_muted.on:
        cuts.note_cut(recent, tensor, how)


def _before_backward(outputs: list[Tensor], start: dict[Any, Any]) -> None:
    recent, root, value = this_thread.recent, outputs[0]._node, outputs[0]._array
    recent.backward_at, recent.met_bad_number = tick(), False
    recent.loss = value.item() if value.size == 1 else 0.0
    if root is None or is_muted.on:
        return
    if not math.isfinite(recent.loss):
        numbers.explain_bad_loss(root)
    key = id(root.place.code) + root.place.offset
    passes = recent.passes[key] = recent.passes.get(key, 0) + 1
    if passes % _SPOT_CHECK <= 3 * _FIRST_PASSES:
        leaks.check_losses_are_freed(recent, leaks.unscaled(root))
    is_first = recent.searches_left == _PASSES_FOR_A_NEW_OPTIMIZER
    if is_first or passes <= _FIRST_PASSES or passes % _SPOT_CHECK == 0:
        if len(recent.passes) > _MOST_PLACES:
            recent.passes.clear()
        losses.check_graph(root)
        if is_first or (recent.searches_left and passes == 1):
            twins.find_twin_units(recent, root)


def _accumulating(leaf: Tensor) -> None:
    if not is_muted.on:
        order.note_accumulation(this_thread.recent, leaf)


def _bad_number() -> None:
    this_thread.recent.met_bad_number = True


def _after_backward(outputs: list[Tensor], at_leaves: dict[Any, Any]) -> None:
    recent, root = this_thread.recent, outputs[0]._node
    if is_muted.on:
        return
    if recent.searches_left:
        recent.searches_left -= 1
        wiring.note_leaves(recent, [leaf for leaf in at_leaves if isinstance(leaf, Tensor)])
        cuts.note_use(recent, root)
    if recent.calls_in_eval:
        modes.note_training_in_eval(recent, root)
    if recent.met_bad_number and root is not None and math.isfinite(recent.loss):
        numbers.explain_bad_gradient(root, at_leaves)
    recent.passes_since_step += 1
    if 1 < recent.passes_since_step <= 10 * order.PASSES_WITHOUT_STEP:
        recent.losses_since_step.add(recent.loss)
        if recent.passes_since_step % order.PASSES_WITHOUT_STEP == 0:
            order.check_steps_come(recent, at_leaves)


def _nothing_loaded(model: nn.Module, given: Mapping[str, Any]) -> None:
    if not is_muted.on:
        loading.warn_of_nothing_loaded(model, given)


def _optimizer_made(optimizer: optim.Optimizer) -> None:
    records[weakref.ref(optimizer, records.pop)] = Record()
    recent = this_thread.recent
    recent.searches_left, recent.passes_since_step = _PASSES_FOR_A_NEW_OPTIMIZER, 0
    recent.passes, recent.lone_labels = {}, 0
    recent.twin_units, recent.losses_since_step, recent.trained_in_eval = [], set(), {}
    recent.cuts, recent.cut_places, recent.cuts_in_forward = {}, set(), set()


def _before_step(optimizer: optim.Optimizer) -> None:
    recent, record = this_thread.recent, records.get(weakref.ref(optimizer))
    if record is None or is_muted.on:
        return
    try:
        if recent.carried:
            order.check_carried(recent, optimizer, record)
        if recent.trained_in_eval:
            modes.check_training_mode(recent, optimizer, record)
        if record.steps < FIRST_STEPS:
            _search_first_steps(optimizer, record)
        if recent.backward_at > record.stepped_at:
            if not recent.loss <= record.high_loss:  # which is NaN at the first step
                numbers.check_growth(optimizer, record, recent.loss)
            witness = record.witness()
            if witness is None or witness._received.moment < record.stepped_at:  # type: ignore[union-attr]
                wiring.check_idle(recent, optimizer, record)
    finally:
        record.steps += 1
        record.stepped_at = recent.step_at = tick()
        recent.passes_since_step = 0


def _search_first_steps(optimizer: optim.Optimizer, record: Record) -> None:
    recent, params = this_thread.recent, set(optimizer._all_params())
    wiring.check_optimizer_holds_model(recent, optimizer, record)
    if not record.has_worked:
        order.check_step_has_gradients(recent, optimizer, record)
    cuts.check_cuts(recent, optimizer, record)
    for model in recent.live_models():
        if model.training and not params.isdisjoint(model.parameters()):
            record.trained_in_train_mode = True
    recent.cut_places.clear()
    if record.steps == FIRST_STEPS - 1:
        twins.check_twin_units(recent, optimizer)
        recent.searches_left = min(recent.searches_left, 2)  # for other optimizers of the loop


def start_watching() -> None:
    events.model_called.append(_model_called)
    events.loss_broadcasts.append(losses.loss_broadcasts)
    events.weighted_mean.append(_weighted_mean)
    events.graph_cut.append(_graph_cut)
    events.before_backward.append(_before_backward)
    events.accumulating.append(_accumulating)
    events.bad_number.append(_bad_number)
    events.after_backward.append(_after_backward)
    events.nothing_loaded.append(_nothing_loaded)
    events.optimizer_made.append(_optimizer_made)
    events.before_step.append(_before_step)


class check_mistakes(SwitchedAtOnce):
    """Switch all the checks on or off in this thread: from here on, or for a `with` block.

    >>> with tg.check_mistakes(False):
    ...     tg.tensor(-1.0, requires_grad=True).sqrt().backward()
    """

    def __init__(self, on: bool) -> None:
        super().__init__(is_muted, not on)
