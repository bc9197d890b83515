"""Epochs that run as machine code, with the same steps as `Descent`'s."""

import copy
import math
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compiler.program import NotCompilable
from tinygrad_edu.core.base import Array
from tinygrad_edu.core.observers.interrupts import held
from tinygrad_edu.core.values.generator import current_generator
from tinygrad_edu.mistakes.records import FIRST_STEPS
from tinygrad_edu.training.compiled import choosing
from tinygrad_edu.training.compiled.step_tracing import (
    MissingState,
    attributes_of,
    compile_step,
    settings_of,
    tensors_in,
    trace_once,
)
from tinygrad_edu.training.data.losses import is_summed
from tinygrad_edu.training.descent import Descent
from tinygrad_edu.training.history import History
from tinygrad_edu.training.options import Options

if TYPE_CHECKING:
    from tinygrad_edu.compiler.cpu.team import Team

_WORK_FOR_A_CALL = 4e9  # between chances for Ctrl-C
_TOO_FEW = "The steps that are likely to come are too few to repay compiling."


class CompiledDescent:
    def __init__(self, options: Options, descent: Descent, rows: Any, history: History) -> None:
        self.options, self.descent, self.rows = options, descent, rows
        self.team: Team | None = None
        self._traced_with: Any = None
        self._tensors: dict[Any, Tensor] = {}
        self._steps_to_repay = choosing.steps_to_repay_at_least(descent)
        self.choose_path(history)

    @cached_property
    def bounds(self) -> Array:
        return np.array(self.rows.bounds(), np.int64)

    def choose_path(self, history: History) -> None:
        """Under "auto", a resumed run keeps its path if it can, or its bits would change."""
        if self.options.compile is False:
            history.path, history.path_reason = "plain", "compile=False."
        elif self.options.compile is True:
            choosing.require_compilable(self.descent, self.rows)
            history.path, history.path_reason = "compiled", "compile=True."
        elif history.path == "compiled" and not choosing.obstacle(self.descent, self.rows):
            self._steps_to_repay = 0
        elif reason := choosing.reason_against(self.descent, self.rows):
            history.path, history.path_reason = "plain", reason
        elif not history.path_reason:
            history.path_reason = _TOO_FEW

    def takes_the_epoch(self, history: History) -> bool:
        is_open = history.path_reason == _TOO_FEW and self._repays(history)
        return history.path == "compiled" or is_open

    def _repays(self, history: History) -> bool:
        steps = choosing.epochs_to_come(self.options, history) * (len(self.bounds) - 1)
        return steps >= self._steps_to_repay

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
        """Under "auto", any failure means plain steps."""
        try:
            with held:  # a compiler that is cut short may be of no use afterwards
                return self._compile_if_changed(history)
        except MissingState:
            return False  # a plain epoch will make it
        except Exception as why:
            if self.options.compile != "auto":
                if isinstance(why, NotCompilable):
                    raise NotCompilable(f"This model cannot be compiled: {why}.") from None
                raise
            history.path, history.path_reason = "plain", f"It cannot be compiled: {why}."
            return False

    def _compile_if_changed(self, history: History) -> bool:
        # Between epochs only a callback can change the model, and only a scheduler a setting.
        has_callback = self.options.on_epoch_end is not None
        if has_callback and (found := choosing.obstacle(self.descent, self.rows)):
            raise NotCompilable(found)
        is_unasked = self.options.compile == "auto" and self._steps_to_repay > 0
        if has_callback and is_unasked and not self.descent.is_all_ours():
            raise NotCompilable("a callback has added code of its own to the step")
        if history.path != "compiled":
            steps = choosing.steps_to_repay(trace_once(self.descent, self.rows))
            self._steps_to_repay = max(self._steps_to_repay, steps)
            if steps == math.inf:
                history.path_reason = "Compiling so large a step would cost more than it saves."
            if not self._repays(history):
                return False
            history.path, history.path_reason = "compiled", "The steps should repay compiling."
        form = list(settings_of(self.descent))
        if has_callback:
            form += [*attributes_of(self.descent), *tensors_in(self.descent)]
        if form != self._traced_with or (has_callback and not self._form_shows_changes()):
            from tinygrad_edu.compiler.cpu.team import Team

            is_measured = bool(history.val_rows or self.options.metrics)
            compiled = compile_step(self.descent, self.rows, follows_blas=is_measured)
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
        undo, is_stored, total = self._way_back(), False, 0.0
        at_once = max(int(_WORK_FOR_A_CALL // team.compiled.work), 1)
        try:
            if (settings := self._settings_table(first, steps)) is None:
                return None
            for start in range(first, steps, at_once):
                sums = team.run(start, min(start + at_once, steps), self.bounds, order, settings)
                if sums is None:
                    return None
                total += float(sums[0 if is_summed(self.descent.loss) else 1])
            with held:
                team.store(tensors)
                is_stored = True
            return total
        finally:
            if not is_stored:  # also at Ctrl-C, since the scheduler has run ahead
                with held:
                    undo()
                self._tensors = {}  # the plain steps may replace some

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
