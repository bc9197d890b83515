"""Trace one step of the Trainer: the model, its loss, the backward pass and the update."""

import copy
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compiler.passes.generalizing import generalize, require_same_forward
from tinygrad_edu.compiler.passes.two_threads import least_to_split
from tinygrad_edu.compiler.program import NotCompilable, Program
from tinygrad_edu.compiler.tracing import Tracer
from tinygrad_edu.core.backward import seed
from tinygrad_edu.core.base import wrap
from tinygrad_edu.core.engine import walk
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.core.values.generator import Generator, using_generator
from tinygrad_edu.nn.utils.clipping import clipping_factor, get_total_norm
from tinygrad_edu.operations.making.creation import as_tensor
from tinygrad_edu.training.data.batches import Rows
from tinygrad_edu.training.descent import Descent
from tinygrad_edu.training.scoring import batch_output
from tinygrad_edu.training.stopping import tensors_of

if TYPE_CHECKING:
    from tinygrad_edu.compiler.compiling import Compiled

_remembered: dict[Any, Compiled] = {}  # so that the fits of a search each trace only once
_MOST_REMEMBERED = 32
_SMALLEST_TRACE = 3  # rows: with fewer, a batch could be mistaken for an axis that broadcasts


class MissingState(Exception):
    """The optimizer has yet to make some of its state, as for a layer that was just unfrozen."""


class _Setting(Tensor):
    """A number that the program takes as an input. Zero stays a plain 0, so this one is not."""

    def __init__(self, value: float) -> None:
        vars(self).update(vars(wrap(np.array(value, np.float64))))

    def __bool__(self) -> bool:
        return True


def settings_of(descent: Descent) -> dict[Any, float]:
    """The numbers that may change without changing the program, by their keys."""
    found = {("setting", name): getattr(descent.penalty, name) for name in ("l1", "l2")}
    found = {key: value for key, value in found.items() if value}
    for number, group in enumerate(descent.optimizer.param_groups):
        for name in descent.optimizer.defaults:
            value = group[name]
            if type(value) in (tuple, list):
                found |= {("setting", number, name, i): item for i, item in enumerate(value)}  # type: ignore[misc]
            elif name == "lr" or (value and type(value) is not bool):
                found["setting", number, name] = float(value)  # type: ignore[index]
    return found


def tensors_in(descent: Descent) -> dict[Any, Tensor]:
    """The model's tensors and the optimizer's state, by their keys."""
    found: dict[Any, Tensor] = {("model", name): t for name, t in tensors_of(descent.model).items()}
    if isinstance(descent.loss, nn.Module):
        found |= {("loss", name): tensor for name, tensor in tensors_of(descent.loss).items()}
    for number, param in enumerate(descent.optimizer._all_params()):
        if all(param is not known for known in found.values()):
            found["parameter", number] = param
        for name, value in descent.optimizer.state.get(param, {}).items():
            found["state", number, name] = value
    return found


@contextmanager
def _values_restored(tensors: dict[Any, Tensor]) -> Iterator[None]:
    """A trace takes a real step."""
    saved = {key: tensor._array.copy() for key, tensor in tensors.items()}
    try:
        yield
    finally:
        for key, tensor in tensors.items():
            tensor._array[...] = saved[key]


def trace_once(descent: Descent, rows: Rows) -> Program:
    with _values_restored(tensors_in(descent)):
        return _trace(descent, rows, max(rows.batch_size, _SMALLEST_TRACE), 0)


def compile_step(descent: Descent, rows: Rows, follows_blas: bool) -> Compiled:
    """Trace at several batch sizes, and twice at one, each time with other rows and weights."""
    from tinygrad_edu.compiler.compiling import Compiled

    batches = np.diff(rows.bounds()).tolist()
    size, last = max(rows.batch_size, _SMALLEST_TRACE), batches[-1]
    sizes = [size, size, size + 2, last if _SMALLEST_TRACE <= last < size else size + 3]
    bounds = max(batches), least_to_split(len(batches), follows_blas)
    tensors, before = tensors_in(descent), _untraced_state(descent)
    with _values_restored(tensors):
        traces = [_trace(descent, rows, size, 0)]
        # Our own modules hold no surprises, so for them one trace tells which program it will be.
        key = (traces[0].signature(), bounds) if descent.is_all_ours() else None
        if known := _remembered.get(key):
            return known
        traces += [_trace(descent, rows, size, turn) for turn, size in enumerate(sizes[1:], 1)]
        few_rows = [n for n in range(1, _SMALLEST_TRACE) if n in batches and key is None]
        small = {n: _trace(descent, rows, n, 0) for n in few_rows}
    is_rebound = any(tensors.get(name) is not t for name, t in tensors_in(descent).items())
    if is_rebound or before != _untraced_state(descent):
        generalize(traces, sizes)  # it may be able to name the line
        raise NotCompilable(
            "a second trace differs from the first: `forward` changes an attribute, such as a "
            "counter, or draws from Python's or NumPy's random numbers"
        )
    compiled = Compiled(traces, sizes, *bounds)
    for n, trace in small.items():
        require_same_forward(traces, sizes, trace, n)
    if len(_remembered) >= _MOST_REMEMBERED:
        _remembered.clear()
    if key is not None:
        _remembered[key] = compiled
    return compiled


def attributes_of(descent: Descent) -> list[Any]:
    """A list that stays equal for as long as nobody sets anything on the model or the loss."""
    values = [value for module in descent.modules() for value in vars(module).values()]
    groups = descent.optimizer.param_groups
    values += [value for group in groups for value in group.values() if type(value) is bool]
    values += [value for group in groups for value in (len(group["params"]), *group["params"])]
    return list(map(_fingerprint, values))


def _fingerprint(value: Any) -> Any:
    if isinstance(value, Tensor):
        return id(value), value._requires_grad, id(value._hooks)
    if isinstance(value, np.random.Generator):
        return str(value.bit_generator.state)
    if isinstance(value, random.Random):
        return value.getstate()
    return value if isinstance(value, int | float | str) else id(value)


def _untraced_state(descent: Descent) -> list[Any]:
    if descent.is_all_ours():
        return []
    numpy_state: Any = np.random.get_state()
    return [attributes_of(descent), random.getstate(), numpy_state[1].tobytes(), numpy_state[2]]


def _trace(descent: Descent, rows: Rows, size: int, turn: int) -> Program:
    picked = (np.arange(size) + turn * size) % len(rows)
    # An ignored label, if there is one: it lies below the classes, as -100 does, or above, as 255.
    extreme = rows.y.argmin() if rows.y.min() < 0 else rows.y.argmax()
    picked[0] = np.unravel_index(extreme, rows.y.shape)[0]
    x, y, tracer = wrap(rows.X[picked]), wrap(rows.y[picked]), Tracer()
    tensors = tensors_in(descent)
    inputs = {key: tracer.input(tensor, key) for key, tensor in tensors.items()}
    settings = {key: _Setting(value) for key, value in settings_of(descent).items()}
    for key, tensor in {("batch", "X"): x, ("batch", "y"): y, **settings}.items():
        tracer.input(tensor, key)
    token = events.current_tracer.set(tracer)
    try:
        with using_generator(Generator()), events.muted():
            loss = descent.loss(batch_output(descent.model, (x,), y), y)
            tracer.program.loss = tracer.value_of(loss._array)
            _descend(descent, loss, settings)
    finally:
        events.current_tracer.reset(token)
    tracer.program.writes = {inputs[key]: tracer.value_of(t._array) for key, t in tensors.items()}
    return tracer.program


@composite
def _descend(descent: Descent, loss: Tensor, settings: dict[Any, _Setting]) -> None:
    """What `Descent.step` does, with every rule and update running on tensors."""
    penalty: Any = copy.copy(descent.penalty)
    penalty.l1, penalty.l2 = (settings.get(("setting", name), 0) for name in ("l1", "l2"))
    gradients = seed([penalty.added_to(loss)], [None], create_graph=True)
    groups = [dict(group) for group in descent.optimizer.param_groups]
    for key, value in settings.items():
        if len(key) == 3:
            groups[key[1]][key[2]] = value
        elif len(key) == 4:
            old = groups[key[1]][key[2]]
            groups[key[1]][key[2]] = (*old[: key[3]], value, *old[key[3] + 1 :])
    with no_grad():
        for _ in walk(gradients, create_graph=True):
            pass
        if descent.clip_grad_norm is not None:
            reached = [param for param in descent.optimizer._all_params() if param in gradients]
            norm = get_total_norm([gradients[param] for param in reached])
            factor = clipping_factor(norm, descent.clip_grad_norm)
            gradients |= {param: gradients[param] * factor for param in reached}
        for group in groups:
            for param in group["params"]:
                if param in gradients:
                    _update(descent.optimizer, param, gradients[param], group)
    penalty.shrink(groups)


def _update(optimizer: Any, param: Tensor, grad: Any, group: dict[str, Any]) -> None:
    """The state keeps its tensors, the program's inputs, even if `update` binds others."""
    stored = optimizer.state[param]
    state = dict(stored)
    optimizer.update(param, grad, state, group)
    if state.keys() - stored.keys():
        raise MissingState
    rebound = {
        name: as_tensor(new).clone() for name, new in state.items() if new is not stored[name]
    }
    for name, new in rebound.items():
        stored[name].copy_(new)
