"""What must be the same for a checkpoint to belong to a run."""

import hashlib
import inspect
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tinygrad_edu.core.values.generator import Generator, using_generator
from tinygrad_edu.training.data.batches import Loaded, Rows
from tinygrad_edu.training.loop import Run
from tinygrad_edu.training.modes import evaluating
from tinygrad_edu.training.resuming.settings import apply_settings, is_same, settings_of
from tinygrad_edu.training.resuming.state import (
    generators_in,
    outside_streams,
    restore_outside_streams,
)
from tinygrad_edu.training.scoring import batch_output, measure, name_of
from tinygrad_edu.training.stopping import tensors_of

# The options that shape the epochs already run. Others, such as max_epochs, may change.
_FIXED_OPTIONS = ("batch_size", "shuffle", "seed", "l1", "l2", "min_delta", "clip_grad_norm")


def identity_of(run: Run) -> dict[str, Any]:
    options, digest = run.options, hashlib.sha256()
    for data in (run.train, run.validation):
        for array in data.arrays() if isinstance(data, Rows) else ():
            digest.update(array.tobytes())
    weights = tensors_of(options.model).items()
    return {
        **{name: float(getattr(options, name) or 0) for name in _FIXED_OPTIONS},
        "model": [[name, [*w.shape], w._array.dtype.name] for name, w in weights],
        "layers": [type(module).__name__ for module in options.model.modules()],
        "loss": name_of(options.loss),
        "optimizer": type(options.optimizer).__name__,
        "scheduler": type(options.scheduler).__name__,
        "metrics": sorted(run.metrics),
        "monitor": [run.monitor, run.sign],
        "the monitored metric's options": sorted(
            f"{name}={value}"
            for name, value in getattr(run.metrics.get(run.monitor), "keywords", {}).items()
            if isinstance(value, str | int | float)
        ),
        "data or split": [len(run.train), len(run.validation or ()), digest.hexdigest()],
        "the labels of the classes": [str(task.classes) for task in run.tasks],
    } | _loader_identity(run)


def _loader_identity(run: Run) -> dict[str, Any]:
    """What a loader draws from Python's or NumPy's streams varies, so it cannot be compared."""
    found: dict[str, Any] = {}
    for role, data in ("loader", run.train), ("validation loader", run.validation):
        if isinstance(data, Loaded):
            with leaving_no_trace(run):
                once, again = data.digests(), data.digests()
            found |= {f"the {role}'s {k}": v for k, v in once.items() if again[k] == v}
            found[f"the {role}'s batch_size"] = getattr(data.loader, "batch_size", None)
    return found


def loss_check(run: Run, identity: dict[str, Any]) -> float:
    """The loss of one fixed batch. It shows a change in code or in a closure, which has no name.

    It is NaN if the batch or its loss is random.
    """
    if not _has_a_fixed_batch(run, identity):
        return math.nan
    inputs, targets = next(iter(run.sample))
    with leaving_no_trace(run) as streams, evaluating(run.model), using_generator(Generator()):
        loss = float(run.options.loss(batch_output(run.model, inputs, targets), targets))
        return loss if is_same(streams, outside_streams(run)) else math.nan


def monitor_check(run: Run, identity: dict[str, Any]) -> float:
    """The same for the monitored metric. An object may keep a state, so it is not called."""
    if not inspect.isfunction(run.metrics.get(run.monitor)) or not _has_a_fixed_batch(
        run, identity
    ):
        return math.nan
    metric = {run.monitor: run.metrics[run.monitor]}
    with leaving_no_trace(run) as streams, using_generator(Generator()):
        score = measure(run.model, run.options.loss, run.schema, run.sample, metric)[run.monitor]
        return float(score) if is_same(streams, outside_streams(run)) else math.nan


def _has_a_fixed_batch(run: Run, identity: dict[str, Any]) -> bool:
    is_fixed = {"the loader's inputs", "the loader's labels"} <= identity.keys()
    return is_fixed or not isinstance(run.train, Loaded)


@contextmanager
def leaving_no_trace(run: Run) -> Iterator[dict[str, Any]]:
    """A run has the same result with a checkpoint as without."""
    streams, settings = outside_streams(run), settings_of(run.options)
    states = {generator: generator.get_state() for generator in generators_in(run)}
    try:
        yield streams
    finally:
        for generator, state in states.items():
            generator.set_state(state)
        apply_settings(run.options, settings)
        if not is_same(streams, outside_streams(run)):
            restore_outside_streams(run, streams)
