"""What an optimizer's step does to each parameter, found on a copy of it."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tinygrad_edu import optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, raw, wrap
from tinygrad_edu.core.observers import events
from tinygrad_edu.explain.formulas.binding import Binder
from tinygrad_edu.explain.formulas.evaluation import value_of
from tinygrad_edu.explain.formulas.latex import rows_as_latex
from tinygrad_edu.explain.formulas.tree import Formula, Numbers, Symbol, apply, words
from tinygrad_edu.explain.graph.snapshot import Vertex
from tinygrad_edu.explain.step import whiteboard
from tinygrad_edu.explain.step.working import Row, defined, equals, values_in, worked_out


@dataclass(eq=False, repr=False)
class Update:
    """The step of one parameter. Print it."""

    vertex: Vertex
    title: str
    old: Array
    new: Array
    rows: list[Row]

    @property
    def latex(self) -> str:
        return rows_as_latex(self.rows)

    def __repr__(self) -> str:
        return whiteboard.for_console(
            whiteboard.joined([self.title, "", *whiteboard.set_out(self.rows, 2)])
        )


def updates_of(
    optimizer: optim.Optimizer,
    find: Callable[[Tensor], Vertex | None],
    loss: str,
    is_real: bool = False,
) -> list[Update]:
    """With the walk's gradients or, for a step that is really about to be taken, with `.grad`."""
    if not isinstance(optimizer, optim.Optimizer):
        raise TypeError(f"optimizer must come from `optim`, not be {type(optimizer).__name__}.")
    if isinstance(optimizer, optim.LBFGS):
        raise ValueError(
            "A step of LBFGS runs the model several times, so one backward pass cannot show it. "
            "Leave out `optimizer=`."
        )
    twin, stepped = copy.deepcopy(optimizer), []
    for group, copied in zip(optimizer.param_groups, twin.param_groups, strict=True):
        for param, its_copy in zip(group["params"], copied["params"], strict=True):
            vertex, its_copy._grad = find(param), None
            grad = raw(param.grad) if is_real else vertex and vertex.grad
            if vertex is not None and grad is not None:
                if not is_real and param._version.changed_since(vertex.used_at):
                    raise RuntimeError(
                        f"{vertex.name} has changed since the forward pass. To see an update, "
                        "pass the optimizer before its step()."
                    )
                its_copy._grad = wrap(np.array(grad))
                stepped.append((vertex, param, its_copy, group, np.array(grad)))
    with events.muted():
        twin.step()
    updates, taken = [], {vertex.name for vertex, *_ in stepped}
    for vertex, param, its_copy, group, grad in stepped:
        weight = Symbol(vertex.name, param._array.copy(), vertex.shape, None, vertex.axes)
        gradient = Symbol(vertex.name, grad, vertex.shape, loss, vertex.axes)
        rows = [Row("gradient", equals(gradient, Numbers(grad, True, vertex.axes)))]
        if vertex.grad is None or not np.allclose(grad, vertex.grad, 1e-4, 1e-12, equal_nan=True):
            note = "This is `.grad` at step(). The script has added to it or changed it."
            rows.append(Row("", note))
        rule = _rule(optimizer, optimizer.state.get(param, {}), group, weight, gradient, taken)
        rows += _rows(rule, weight, Numbers(its_copy._array, False, vertex.axes))
        title = (
            f"{type(optimizer).__name__} {'updates' if is_real else 'would update'} {vertex.name}"
        )
        updates.append(Update(vertex, title, weight.value, its_copy._array, rows))  # type: ignore[arg-type]
    return updates


def _rule(
    optimizer: Any,
    state: dict[str, Any],
    group: dict[str, Any],
    weight: Symbol,
    gradient: Symbol,
    taken: set[str],
) -> Formula | None:
    values = group | dict(zip(("β₁", "β₂"), group.get("betas", ()), strict=False)) | state
    known = {"w": weight, "grad": gradient}

    def look_up(name: str) -> Formula:
        if name not in known:
            value = np.array(raw(values.get(name, 0)))  # the state starts at 0
            known[name] = Symbol(rename(name), value, value.shape, None, weight.axes)
        return known[name]

    def rename(name: str) -> str:
        return name + "′" * (name in taken)

    text = optimizer.formula(state, group)
    return None if text is None else Binder(look_up, rename).bind(text)


@np.errstate(all="ignore")
def _rows(rule: Formula | None, weight: Symbol, new: Numbers) -> list[Row]:
    """A subclass may step in its own way. Its parent's rule is shown only if that holds."""
    old: Any = weight.value
    value = None if rule is None else value_of(rule)
    slack = 1e-3 * np.abs(new.array - old) + 4 * np.spacing(np.abs(new.array))
    if rule is None or value is None or (np.abs(value - new.array) > slack).any():
        change = Numbers(np.asarray(new.array - old), False, new.axes)
        total = equals(apply("+", Numbers(old, False, new.axes), change), new)
        return [Row("its step", change), Row("new value", total)]
    shown = {weight}
    rows = [Row("rule", words(weight, " ← ", rule)), *defined(rule, shown), *values_in(rule, shown)]
    return [*rows, Row("new value", worked_out(rule, new, shown)[0].formula)]
