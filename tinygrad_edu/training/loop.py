"""One call of `fit`: epochs until it is time to stop."""

import math
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, NoReturn

import numpy as np
from tqdm import tqdm

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compiler.program import NotCompilable
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.interrupts import held
from tinygrad_edu.core.recording.grad_mode import enable_grad
from tinygrad_edu.core.values.generator import Generator, using_generator
from tinygrad_edu.mistakes.checks.numbers import explain_bad_loss
from tinygrad_edu.mistakes.warning import holding_back, warn
from tinygrad_edu.training import divergence
from tinygrad_edu.training.compiled.epochs import CompiledDescent
from tinygrad_edu.training.data.batches import Batch, Examples
from tinygrad_edu.training.data.parts import by_key
from tinygrad_edu.training.data.schema import Schema
from tinygrad_edu.training.data.tasks import ASK_FOR_THE_TASK
from tinygrad_edu.training.descent import Descent, steps_each_batch
from tinygrad_edu.training.history import History
from tinygrad_edu.training.modes import evaluating, modes_restored
from tinygrad_edu.training.options import Options
from tinygrad_edu.training.scoring import batch_output, measure
from tinygrad_edu.training.stopping import (
    EarlyStopping,
    copy_weights,
    has_finite_weights,
    restore_weights,
    trained_tensors,
)

is_one_of_many: ContextVar[bool] = ContextVar("is_one_of_many", default=False)
"""Set by an experiment. Ctrl-C then goes on to it, or it would score a half-trained model."""


class Run:
    def __init__(
        self,
        options: Options,
        schema: Schema,
        train: Examples,
        validation: Examples | None,
        generator: Generator,
        is_first: bool,
    ) -> None:
        self.options, self.model, self.schema = options, options.model, schema
        self.train, self.validation, self.generator = train, validation, generator
        self.tasks, self.is_first = list(by_key(schema.tasks).values()), is_first
        self.sample, self.metrics = train.sample(), options.named_metrics()
        self.descent = Descent(options, schema.tasks)
        self.history = History(train_rows=len(train), val_rows=len(validation or ()))
        self.compiled = CompiledDescent(options, self.descent, train, self.history)
        self.usual_loss = max(
            task.usual_loss(part._array)
            for _, targets in self.sample
            for task, part in zip(self.tasks, by_key(targets).values(), strict=True)
        )
        # Without validation, the best weights are only a way back from divergence.
        self.first_weights = copy_weights(trained_tensors(options))
        self.stopping = EarlyStopping(self.first_weights)
        self.owes_a_call = False  # to `on_epoch_end`
        self.monitor, self.sign = options.monitored()
        self.troubles: dict[str, str | None] = {"explosion": None, "not finite": None}
        try:
            self._measure_start()
        except (RuntimeError, IndexError) as error:
            if not all(task.is_certain for task in self.tasks):
                error.add_note(f"The loss was given the targets as they are. {ASK_FOR_THE_TASK}")
            raise

    def _measure_start(self) -> None:
        """This also brings out a fault in the loss or a metric before any weight has changed."""
        score = self.history.start["train"] = self._measure(self.sample)["loss"]
        if self.validation is not None:
            scores = self._measure(self.validation)
            if np.ndim(scores[self.monitor]):
                raise ValueError(f"Early stopping needs one number, and {self.monitor} is more.")
            self.history.start["val"], score = scores["loss"], self.sign * scores[self.monitor]
        self.stopping.record(None, score, self.options)

    def go(self, save: Callable[[], None]) -> History:
        """Train to the end. However that comes, the model is left with the weights to keep."""
        history = self.history
        if not all(map(math.isfinite, history.start.values())):
            self._find_bad_number([*self.sample, *(self.validation or ())])
            self._diverge("it is not finite even at the starting weights")
        try:
            self._all_epochs(save)
        except NotCompilable:
            self._restore(self.first_weights)
            raise
        except KeyboardInterrupt:
            history.interrupted = True
            history.stop_reason = (
                f"Interrupted after {history.epochs} epochs. {self._weights_kept()}"
            )
            if is_one_of_many.get():
                raise
        finally:
            with held:
                self.options.optimizer.zero_grad()
                if self.validation is not None and self.options.restore_best:
                    self._restore(self.stopping.weights)
        if self.is_first and not history.interrupted and not events.is_muted.on:
            self._warn_if_nothing_was_learned()
        return history

    def _all_epochs(self, save: Callable[[], None]) -> None:
        history = self.history
        sizes = f"{history.train_rows} training rows, {history.val_rows} validation"
        shown = {"desc": sizes, "unit": "epoch", "disable": not self.options.progress}
        with tqdm(total=self.options.max_epochs, initial=history.epochs, **shown) as bar:  # type: ignore[call-overload]
            if self.owes_a_call:
                self._call_back(save)
            while (reason := self._reason_to_stop()) is None:
                self._epoch()
                if self.options.progress:
                    bar.set_postfix(self._latest(), refresh=False)
                    bar.update()
                self._call_back(save)
        self._check_growth(has_ended=True)
        history.stop_reason = f"{reason} {self._weights_kept()}"

    def _call_back(self, save: Callable[[], None]) -> None:
        """A run that is cut short in the callback makes that call again when it is resumed."""
        self.owes_a_call = self.options.on_epoch_end is not None
        save()
        if self.options.on_epoch_end is None:
            return
        delivered, stop = held.delivered, None
        try:
            self.options.on_epoch_end(self.history)
        except KeyboardInterrupt as interrupt:
            if held.delivered != delivered:  # it came from the keyboard, and not from the callback
                raise
            stop = interrupt
        self.owes_a_call = False
        save()
        if stop is not None:
            raise stop

    def _epoch(self) -> None:
        history, rate = self.history, self._learning_rate()
        loss = self._train()
        if not math.isfinite(loss) or not has_finite_weights(self.model):
            self._diverge(f"it stopped being finite in epoch {history.epochs}")
        train = self._measure(self.sample) if self.validation is not None or self.metrics else {}
        val = {} if self.validation is None else self._measure(self.validation)
        if not math.isfinite(val.get("loss", 0)):
            self._find_bad_number(self.validation or ())
            self._diverge(f"the validation loss stopped being finite in epoch {history.epochs}")

        with held:
            score = self.sign * val[self.monitor] if val else loss
            self.stopping.record(history.epochs, score, self.options)
            history.best_epoch = self.stopping.best_epoch if val else history.epochs
            history.train_loss.append(loss)
            history.learning_rate.append(rate)
            for curves, scores in ((history.train_metrics, train), (history.val_metrics, val)):
                for name, value in scores.items():
                    curves.setdefault(name, []).append(value)
            self._check_growth(has_ended=False)
            self._step_scheduler((val or train | {"loss": loss})[self.monitor])

    def _train(self) -> float:
        self.descent.penalty.find_weights()
        stream, quiet = using_generator(self.generator), holding_back(self.troubles)
        with modes_restored(self.model), enable_grad(), stream, quiet:
            if not self.model.training:  # if it is, a layer in eval mode was frozen on purpose
                self.model.train()
            try:
                if self.compiled.takes_the_epoch(self.history):
                    return self.compiled.epoch(self.history)
                return self.descent.epoch(self.train)
            except RuntimeError:
                if has_finite_weights(self.model):
                    raise
                return math.nan  # a loss that checks its input has met the first NaN

    def _measure(self, batches: Iterable[Batch]) -> dict[str, Any]:
        with using_generator(self.generator):
            return measure(self.model, self.options.loss, self.schema, batches, self.metrics)

    def _restore(self, weights: dict[str, Any]) -> None:
        restore_weights(trained_tensors(self.options), weights)

    def _warn_if_nothing_was_learned(self) -> None:
        if self.validation is None or self.stopping.best_epoch is not None:
            return
        if np.isnan(self.history.val_metrics[self.monitor]).all():
            found = f"The validation {self.monitor} was NaN in every epoch"
            advice = "Monitor the loss, or give validation rows on which that metric is defined."
        else:
            found = f"No epoch had a better validation {self.monitor} than the starting weights"
            advice = "Try another learning rate or more patience, and check that y belongs to X."
        kept = ", so the model is as it was before the fit" if self.options.restore_best else ""
        warn("nothing learned", f"{found}{kept}. {advice}")

    def _find_bad_number(self, batches: Iterable[Batch]) -> None:
        """Measuring keeps no graph, so run it again with one, to see what made the NaN."""
        with evaluating(self.model), enable_grad(), holding_back(self.troubles), events.muted():
            for inputs, targets in batches:
                loss = self.options.loss(batch_output(self.model, inputs, targets), targets)
                if loss.grad_fn is not None and not math.isfinite(loss.item()):
                    return explain_bad_loss(loss.grad_fn)

    def _step_scheduler(self, score: float) -> None:
        scheduler = self.options.scheduler
        if hasattr(scheduler, "patience"):  # it waits for a plateau, so it needs the score
            scheduler.step(score)
        elif scheduler is not None and not steps_each_batch(scheduler):
            scheduler.step()

    def _learning_rate(self) -> float:
        return float(self.options.optimizer.param_groups[0].get("lr", 0))

    def _latest(self) -> dict[str, float]:
        curves = {f"val_{name}": values for name, values in self.history.val_metrics.items()}
        curves = {"loss": self.history.train_loss} | (curves or self.history.train_metrics)
        return {name: values[-1] for name, values in curves.items() if np.ndim(values[-1]) == 0}

    def _reason_to_stop(self) -> str | None:
        patience, epochs = self.options.patience, self.history.epochs
        if self.validation is not None and patience and self.stopping.epochs_waited >= patience:
            return (
                f"Stopped early after {epochs} epochs: the validation {self.monitor} had not "
                f"improved for {patience} (the patience)."
            )
        has_run_all = epochs >= self.options.max_epochs
        return f"Ran all {epochs} epochs (max_epochs)." if has_run_all else None

    def _weights_kept(self) -> str:
        best = self.stopping.best_epoch
        if self.validation is None:
            return "The model has the last weights."
        if not self.options.restore_best:
            verdict = "No epoch beat the start" if best is None else f"Epoch {best} was the best"
            return f"{verdict}, but the model has the last weights (restore_best=False)."
        if best is None:
            return "No epoch beat the starting weights, so the model keeps those."
        return f"The model has the weights of epoch {best}, the best."

    def _check_growth(self, has_ended: bool) -> None:
        start = self.history.start["train"]
        losses = self.history.train_metrics.get("loss") or self.history.train_loss
        if losses and divergence.keeps_growing(start, losses, self.usual_loss, has_ended):
            self._diverge(f"it grew from {start:.3g} to {losses[-1]:.3g} in {len(losses)} epochs")

    def _diverge(self, how: str) -> NoReturn:
        self._restore(self.stopping.weights)
        self.options.optimizer.state.clear()  # its momentum would blow the next fit up too
        best = self.history.best_epoch = self.stopping.best_epoch
        inputs = [x for parts, _ in self.sample for x in by_key(parts).values()]
        largest = max(float(np.abs(x._array).max()) for x in inputs if isinstance(x, Tensor))
        advice = divergence.advice(self._learning_rate(), largest)
        if self.troubles["not finite"] and not self.troubles["explosion"]:
            advice += f" There may be another cause. {self.troubles['not finite']}"
        kept = "its starting weights" if best is None else f"the weights of epoch {best}"
        self.history.stop_reason = f"The loss diverged: {how}. {advice} The model has {kept}."
        raise divergence.DivergenceError(self.history.stop_reason, self.history)
