"""Parameters that the loss depends on, and that the optimizer does not hold."""

import weakref
from collections.abc import Iterator
from typing import Any

from tinygrad_edu import nn, optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import tick
from tinygrad_edu.mistakes.records import FIRST_STEPS, Recent, Record, alive, nothing, optimizers
from tinygrad_edu.mistakes.warning import warn

_IDLE_STEPS = 3


def held_parameters() -> set[Tensor]:
    """By any optimizer that is alive."""
    return {param for optimizer, _ in optimizers() for param in optimizer._all_params()}


def note_leaves(recent: Recent, leaves: list[Tensor]) -> None:
    recent.reached = [weakref.ref(leaf) for leaf in leaves]
    places = [(id(p), p._version.written_from) for p in leaves if isinstance(p, nn.Parameter)]
    recent.made_in_forward = [(n, at) for n, at in places if at and at.code.co_name == "forward"]


def check_optimizer_holds_model(recent: Recent, optimizer: optim.Optimizer, record: Record) -> None:
    if recent.backward_at < record.stepped_at:
        return
    # An optimizer made long ago, or in another thread, finds the leaves of some earlier model here.
    noted = alive(recent.reached)
    reached = [
        leaf for leaf in noted if leaf._received and leaf._received.moment > recent.backward_at
    ]
    if not reached:
        recent.searches_left = max(recent.searches_left, FIRST_STEPS)
    held = held_parameters()
    strays = [leaf for leaf in reached if leaf not in held]
    for number, place in recent.made_in_forward:
        if number not in map(id, held) and record.is_news("made in forward"):
            warn(
                "made in forward",
                "This layer is made inside `forward`, so it starts afresh at each call and the "
                "optimizer never sees it. Make it in `__init__`, as an attribute of `self`.",
                place,
            )
    if not strays:
        return
    params, models = optimizer._all_params(), recent.live_models()
    for model in models:
        for where, kind, hidden in _plain_containers(model):
            if not hidden.isdisjoint(strays) and record.is_news("plain container"):
                warn(
                    "plain container",
                    f"`{where}` is a plain Python container, so `parameters()` leaves out what is "
                    f"in it, and the optimizer never trains that. Make it an `nn.{kind}`.",
                )
    in_models = {param for model in models for param in model.parameters()}
    set_by_hand = {p for p in params if p._grad is not None and p._received is None}
    busy = in_models.union(reached, set_by_hand)
    idle = [param for param in params if param.requires_grad and param not in busy]
    missed = [stray for stray in strays if stray in in_models]
    was_replaced = any(stray._version.written_at > record.made_at for stray in missed)
    is_unrelated = len(idle) == len(params) and len(strays) == len(reached)
    was_cut = any(id(param) in recent.cuts for param in params)
    if idle and missed and (was_replaced or (is_unrelated and not was_cut)):
        _warn_of_other_parameters(recent, record, missed)


def check_idle(recent: Recent, optimizer: optim.Optimizer, record: Record) -> None:
    """The last backward pass may have passed this optimizer by, as when a notebook's cell has made
    the model again. That is a mistake if the passes go to one model, which nothing updates.
    """
    params = optimizer._all_params()
    for param in params:
        if param._received and param._received.moment > record.stepped_at:
            record.witness, record.idle_steps = weakref.ref(param), 0
            return
    record.witness = nothing
    record.idle_steps += 1
    if record.idle_steps == 1:
        record.idle_since = tick()
        if record.steps >= FIRST_STEPS:  # those of the first steps say nothing about these
            recent.cuts, recent.cut_places = {}, set()
    if record.idle_steps < _IDLE_STEPS:
        recent.searches_left = max(recent.searches_left, 1)  # to learn where the next pass goes
        record.idle_leaves = recent.reached
    elif record.idle_steps == _IDLE_STEPS:
        is_fed_by_hand = any(p._grad is not None and p._received is None for p in params)
        was_cut = any(id(param) in recent.cuts for param in params)
        reached = alive(recent.reached)
        if not is_fed_by_hand and not was_cut and _is_neglected(reached, record):
            _warn_of_other_parameters(recent, record, reached)


def _is_neglected(leaves: list[Tensor], record: Record) -> bool:
    """Whether the idle steps' passes all went to these parameters, and nothing trains them."""
    if not leaves or set(leaves) != set(alive(record.idle_leaves)):
        return False
    # Another optimizer may be theirs, and step less often than this one.
    trained = {p for other, its in optimizers() if its.steps for p in other._all_params()}
    return all(
        isinstance(leaf, nn.Parameter)
        and leaf not in trained
        and not leaf._version.changed_since(record.idle_since)
        and leaf._version.assigned_at < record.idle_since
        for leaf in leaves
    )


def _warn_of_other_parameters(recent: Recent, record: Record, missed: list[Tensor]) -> None:
    if record.is_news("other parameters"):
        warn(
            "other parameters",
            f"The optimizer does not hold {recent.name_of(missed)}, which the loss depends on. It "
            "holds parameters of another model, or ones that have since been replaced. Make the "
            "optimizer after the model is final, from `model.parameters()`.",
        )


def _plain_containers(model: nn.Module) -> Iterator[tuple[str, str, set[Any]]]:
    """(the attribute, the container that it should be, the parameters hidden in it)."""
    registered = set(model.parameters())
    for module in model.modules():
        for name, value in vars(module).items():
            if isinstance(value, list | tuple | dict | set):
                found = list(_contents(value))
                layers = [item for item in found if isinstance(item, nn.Module)]
                params = {item for item in found if isinstance(item, nn.Parameter)}
                params.update(param for layer in layers for param in layer.parameters())
                kind = "Module" if layers else "Parameter"
                kind += "Dict" if isinstance(value, dict) else "List"
                yield f"{type(module).__name__}.{name}", kind, params - registered


def _contents(container: Any, depth: int = 2) -> Iterator[Any]:
    for item in container.values() if isinstance(container, dict) else container:
        is_nested = depth and isinstance(item, list | tuple | dict)
        yield from _contents(item, depth - 1) if is_nested else [item]
