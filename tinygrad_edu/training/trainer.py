"""The Trainer, as its users see it."""

import os
from dataclasses import dataclass, field
from typing import Any

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.values.generator import Generator, using_generator
from tinygrad_edu.training.checkpoints import Checkpoints, check_file
from tinygrad_edu.training.data import split
from tinygrad_edu.training.data.batches import is_loader
from tinygrad_edu.training.data.encoding import Coding, inputs_of
from tinygrad_edu.training.history import History
from tinygrad_edu.training.loop import Run
from tinygrad_edu.training.options import Options
from tinygrad_edu.training.scoring import measure


@dataclass(eq=False, repr=False)  # again, or an editor does not see the arguments
class Trainer(Options):
    """Trains any module by gradient descent, and stops when the validation loss stops falling.

    Args:
        model: the module to train.
        loss: a loss module, or any function of (output, target). It decides the task: under
            cross-entropy or BCE the targets are class labels, and otherwise they are values.
        optimizer: an optimizer over the model's parameters.
        batch_size: rows for each step. 1 is stochastic descent, and None uses the whole set.
        max_epochs: the most passes over the training rows.
        shuffle: whether each epoch takes the rows in a new order.
        validation_split: the share of rows held out. 0 means no validation or early stopping.
        split: "shuffled", which is stratified for classes, or "ordered", which holds out the end.
        patience: stop after this many epochs in a row with no new best. None never stops early.
        min_delta: how much better a score must be to renew the patience.
        monitor: what early stopping watches: "loss", or a metric or its name.
        mode: "min" or "max", for a metric of your own.
        restore_best: end with the best epoch's weights and buffers, not the last one's.
        l1: adds ``l1 · Σ|w|`` over the weights to what is minimised.
        l2: adds ``l2 · Σw²``. Biases are spared both, and no reported loss includes them.
        metrics: functions of (y_true, y_pred), in a list or by name in a dict. One whose second
            parameter is called `y_score` or `y_proba` is given probabilities.
        scheduler: steps after each epoch. OneCycleLR and CyclicLR step after each batch.
        on_epoch_end: a function that is given the history after each epoch.
        checkpoint: a file to save the run in after each epoch, for ``fit(resume=True)``.
        seed: decides the split, the batches and dropout. The global stream is left alone.
        progress: show a progress bar.
        compile: run epochs as machine code: True, False, or "auto" for where it pays.

    >>> X, y = tg.datasets.iris()
    >>> model = tg.models.MLP(4, [16], 3)
    >>> adam = optim.Adam(model.parameters(), lr=0.01)
    >>> trainer = tg.Trainer(model, nn.CrossEntropyLoss(), adam, progress=False)
    >>> history = trainer.fit(X, y)
    >>> trainer.predict(X[[0, 50, 100]]).tolist()
    [0, 1, 2]
    """

    history: History | None = field(default=None, init=False)
    """The record of the latest `fit`, also if that ended in an error."""

    program = source = ""
    """After a compiled `fit`: the traced step, and the Python source that it was turned into."""

    _coding: Coding | None = field(default=None, init=False)
    _generator: Generator | None = field(default=None, init=False)
    _own_checkpoint: Any = field(default=None, init=False)

    @property
    def classes(self) -> Array | None:
        """The label that each column of `predict_proba` stands for, once `fit` has seen them."""
        return None if self._coding is None else self._coding.task.classes

    def fit(
        self, X: Any, y: Any = None, *, validation_data: Any = None, resume: bool = False
    ) -> History:
        """Train on `X` and `y`, or on a DataLoader. Ctrl-C ends it early, as patience would.

        `validation_data` is (X, y) or a DataLoader, and takes the place of `validation_split`.
        With `resume`, the run goes on from the `checkpoint` file if there is one. A second `fit`
        goes on from the current weights.
        """
        self.check()
        check_file(self.checkpoint, resume, is_own=self.checkpoint == self._own_checkpoint)
        generator = self._generator or Generator().manual_seed(self.seed)
        validation = None if validation_data is None else split.unpack(validation_data)
        with using_generator(Generator().manual_seed(self.seed)):  # a loader's first passes
            coding = self._coding or split.find_coding(self, X, y, validation)
            train, held_out = split.training_and_validation(self, coding, X, y, validation)
        run = Run(self, coding.task, train, held_out, generator)
        checkpoints = None if self.checkpoint is None else Checkpoints(self.checkpoint, run)
        if checkpoints is not None and resume and os.path.exists(checkpoints.path):
            checkpoints.resume()
        self._coding, self._generator, self.history = coding, generator, run.history
        self._own_checkpoint = self.checkpoint

        def after_epoch() -> None:
            if checkpoints is not None:
                checkpoints.save()
            if self.on_epoch_end is not None:
                self.on_epoch_end(run.history)

        try:
            return run.go(after_epoch)
        finally:
            code = run.compiled and run.compiled.team and run.compiled.team.compiled
            self.program, self.source = (code.listing, code.source) if code else ("", "")

    def predict(self, X: Any) -> Array:
        """Class labels, as `fit` was given them, or values for regression."""
        coding = self._coding_for(X)
        return coding.run(self.model, X, coding.task.predictions)

    def predict_proba(self, X: Any) -> Array:
        """A row of probabilities for each row of `X`, with a column for each of the `classes`."""
        coding = self._coding_for(X)
        return coding.run(self.model, X, coding.task.probabilities)

    def evaluate(self, X: Any, y: Any = None) -> dict[str, Any]:
        """The mean loss and each metric, in eval mode."""
        coding = self._coding or split.find_coding(self, X, y, None)
        if self._coding is None:
            coding.task.require_every_class()
        batches = split.examples(coding, X, y)
        return measure(self.model, self.loss, coding.task, batches, self.named_metrics())

    def _coding_for(self, X: Any) -> Coding:
        if self._coding is not None:
            return self._coding
        first, *others = inputs_of(next(iter(X))) if is_loader(X) else [X]
        return Coding(self.model, self.loss, first, None, *others)
