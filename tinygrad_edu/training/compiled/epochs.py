"""Epochs that run as machine code, with the same steps as `Descent`'s."""

import copy
import importlib.util
import math
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu import nn, optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compiler.program import NotCompilable
from tinygrad_edu.core.base import Array
from tinygrad_edu.core.values.generator import current_generator
from tinygrad_edu.mistakes.records import FIRST_STEPS
from tinygrad_edu.training.compiled.step_tracing import (
    MissingState,
    attributes_of,
    compile_step,
    settings_of,
    tensors_in,
)
from tinygrad_edu.training.data.batches import Rows
from tinygrad_edu.training.descent import Descent
from tinygrad_edu.training.history import History
from tinygrad_edu.training.scoring import is_summed

if TYPE_CHECKING:
    from tinygrad_edu.compiler.cpu.team import Team
    from tinygrad_edu.training.options import Options

# What "auto" reckons with, in seconds. They are fixed, so that the choice never depends on a clock.
_COMPILING, _SAVED_FOR_A_LAYER = 3.0, 40e-6
_MOST_WORK_FOR_AUTO = 2e7  # multiplications in a forward pass; past that, BLAS takes the time
_WORK_FOR_A_CALL = 4e9  # between chances for Ctrl-C
_NO_NUMBA = "it needs Numba, from `pip install 'tinygrad-edu[fast]'`"


def choose_path(options: Options, descent: Descent, train: Any) -> tuple[str, str]:
    """ "plain" or "compiled", and why."""
    if options.compile is False:
        return "plain", "compile=False."
    if options.compile is True:
        require_compilable(descent, train)
        return "compiled", "compile=True."
    if obstacle := _obstacle(descent, train):
        return "plain", f"It cannot be compiled: {obstacle}."
    if not descent.is_all_ours():
        return "plain", "Only the package's own modules and losses, with no hooks, compile unasked."
    stops_early = options.patience is not None and options.validation_split > 0
    epochs = min(options.max_epochs, 5 * (options.patience or 0) if stops_early else math.inf)
    steps, layers = epochs * (len(train.bounds()) - 1), len(list(descent.model.modules())) + 1
    weights = sum(parameter.numel() for parameter in descent.model.parameters())
    if steps * layers * _SAVED_FOR_A_LAYER < _COMPILING:
        return "plain", f"About {steps:,} steps are too few to repay compiling."
    if weights * train.batch_size > _MOST_WORK_FOR_AUTO or train.X.ndim > 2:
        return "plain", "The time of this model goes to large products, which compiling cannot cut."
    return "compiled", f"About {steps:,} steps should repay compiling."


def _obstacle(descent: Descent, train: Any) -> str | None:
    if not isinstance(train, Rows):
        return "a DataLoader runs Python for each batch, so pass X and y instead"
    if type(descent.optimizer).step is not optim.Optimizer.step:
        return f"{type(descent.optimizer).__name__} has a `step` of its own, and no `update`"
    if importlib.util.find_spec("numba") is None:
        return _NO_NUMBA
    return None


def require_compilable(descent: Descent, train: Any) -> None:
    if obstacle := _obstacle(descent, train):
        error = ImportError if obstacle is _NO_NUMBA else ValueError
        raise error(f"This run cannot be compiled: {obstacle}.")


class CompiledDescent:
    def __init__(self, options: Options, descent: Descent, rows: Rows) -> None:
        self.options, self.descent, self.rows = options, descent, rows
        self.bounds = np.array(rows.bounds(), np.int64)
        self.team: Team | None = None
        self._traced_with: Any = None
        self._tensors: dict[Any, Tensor] = {}

    def epoch(self, history: History) -> float:
        """A run's first steps are plain. They make the optimizer's state, and meet the checks."""
        steps, order = len(self.bounds) - 1, self.rows.order().astype(np.int64, copy=False)
        first = min(max(FIRST_STEPS - history.epochs * steps, 0), steps)
        total, rows = self.descent.total_loss(islice(self.rows.batches(order), first))
        if first < steps and math.isfinite(total):
            has_stepped = rows or history.epochs  # a batch in which no label counts is no step
            rest = self._run(first, order) if has_stepped and self._is_ready(history) else None
            more = len(self.rows) - int(self.bounds[first])
            if rest is None:
                rest, more = self.descent.total_loss(islice(self.rows.batches(order), first, None))
            total, rows = total + rest, rows + more
        return total / rows

    def _is_ready(self, history: History) -> bool:
        from tinygrad_edu.compiler.cpu.team import Team

        # Between epochs only a callback can change the model, and only a scheduler a setting.
        has_callback = self.options.on_epoch_end is not None
        form = list(settings_of(self.descent))
        if has_callback:
            form += [*attributes_of(self.descent), *tensors_in(self.descent)]
        if form != self._traced_with or (has_callback and not self._form_shows_changes()):
            is_measured = bool(history.val_rows or self.options.metrics)
            try:
                compiled = compile_step(self.descent, self.rows, follows_blas=is_measured)
            except MissingState:
                return False  # a plain epoch will make it
            except NotCompilable as why:
                if self.options.compile is True:
                    raise NotCompilable(f"This model cannot be compiled: {why}.") from None
                history.path, history.path_reason = "plain", f"It cannot be compiled: {why}."
                return False
            self.team = Team(compiled, self.rows.X, self.rows.y)
            self._traced_with, self._tensors = form, {}
        if has_callback or not self._tensors:
            self._tensors = tensors_in(self.descent)
        return True

    def _form_shows_changes(self) -> bool:
        """It cannot see into the user's own code, or into what a loss function was given."""
        return isinstance(self.descent.loss, nn.Module) and self.descent.is_all_ours()

    def _run(self, first: int, order: Array) -> float | None:
        """The loss summed over the rows from step `first` on, or None, with nothing changed."""
        team, steps, tensors = self.team, len(self.bounds) - 1, self._tensors
        assert team is not None
        team.load(tensors)
        undo = self._way_back()
        settings, total = self._settings_table(first, steps), 0.0
        at_once = max(int(_WORK_FOR_A_CALL // team.compiled.work), 1)
        for start in range(first, steps, at_once):
            last = min(start + at_once, steps)
            sums = None if settings is None else team.run(start, last, self.bounds, order, settings)
            if sums is None:
                undo()
                self._tensors = {}  # the plain steps may replace some
                return None
            total += float(sums[0 if is_summed(self.descent.loss) else 1])
        team.store(tensors)
        return total

    def _settings_table(self, first: int, steps: int) -> Array | None:
        """A row for each step. A scheduler that moves with each batch is run ahead to fill it.

        None if it moves a setting to or from 0, as with no momentum a step is another program.
        """
        assert self.team is not None
        keys, scheduler = self.team.compiled.settings, self.descent.scheduler
        table = np.empty((steps, len(keys)))
        now = traced = settings_of(self.descent)
        for step in [slice(None)] if scheduler is None else range(first, steps):
            if now.keys() != traced.keys():
                return None
            table[step] = [now[key] for key in keys]
            if scheduler is not None:
                scheduler.step()
                now = settings_of(self.descent)
        return table

    def _way_back(self) -> Any:
        generator, scheduler = current_generator(), self.descent.scheduler
        stream = generator.get_state() if self.team and self.team.compiled.draws else None
        schedule = scheduler and copy.deepcopy(scheduler.state_dict())
        groups = [dict(group) for group in self.descent.optimizer.param_groups]

        def undo() -> None:
            if stream is not None:
                generator.set_state(stream)
            if scheduler is not None:
                scheduler.load_state_dict(schedule)
            for group, settings in zip(self.descent.optimizer.param_groups, groups, strict=True):
                group.update(settings)

        return undo
