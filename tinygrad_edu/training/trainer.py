"""The Trainer, as its users see it."""

import weakref
from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array
from tinygrad_edu.core.observers import interrupts
from tinygrad_edu.core.values.generator import Generator, using_generator
from tinygrad_edu.datasets.preparing import split_rows
from tinygrad_edu.serialization import File
from tinygrad_edu.training.data import split
from tinygrad_edu.training.data.batches import Examples
from tinygrad_edu.training.data.deciding import decide, inherit, task_for
from tinygrad_edu.training.data.losses import kind_of
from tinygrad_edu.training.data.parts import by_key, each
from tinygrad_edu.training.data.reading import Data, is_loader, read, read_inputs, read_validation
from tinygrad_edu.training.data.schema import Schema
from tinygrad_edu.training.data.tasks import Task
from tinygrad_edu.training.divergence import DivergenceError
from tinygrad_edu.training.history import History
from tinygrad_edu.training.loop import Run
from tinygrad_edu.training.options import Options
from tinygrad_edu.training.resuming import format_1
from tinygrad_edu.training.resuming.checkpoints import Checkpoints, has_old_split
from tinygrad_edu.training.resuming.file import opened
from tinygrad_edu.training.saving import load_model, save_model
from tinygrad_edu.training.scoring import measure

# Each model that any Trainer has fitted or loaded, so that its labels stay with it.
# A WeakKeyDictionary would run Python when a model is freed, and a Ctrl-C there is lost.
_trained: dict[weakref.ref[nn.Module], Schema] = {}


@dataclass(eq=False, repr=False)  # again, or an editor does not see the arguments
class Trainer(Options):
    """Trains any module by gradient descent, and stops when the validation loss stops falling.

    Args:
        model: the module to train.
        loss: a loss module, or any function of (output, target). Under cross-entropy or BCE the
            targets are class labels, and under our other losses they are values.
        optimizer: an optimizer over the model's parameters.
        task: "regression" or "classification", where a loss of your own leaves that open.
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
        clip_grad_norm: shrink each step's gradients, taken together, to at most this length.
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

    _schema: Schema | None = field(default=None, init=False)
    _is_trained: bool = field(default=False, init=False)  # by `fit`, or before `load`
    _decided_for: Any = field(default=None, init=False)  # the `task` that the schema was made with
    _generator: Generator | None = field(default=None, init=False)
    _own_checkpoint: Any = field(default=None, init=False)

    @property
    def classes(self) -> Array | None:
        """The label that each column of `predict_proba` stands for, once `fit` has seen them."""
        return None if self._schema is None else each(lambda t: t.classes, self._schema.tasks)

    def fit(
        self, X: Any, y: Any = None, *, validation_data: Any = None, resume: bool = False
    ) -> History:
        """Train on `X` and `y`, or on a DataLoader. Ctrl-C ends it early, as patience would.

        `X` may be several inputs, in a tuple or in a dict of keywords. `validation_data` is (X, y)
        or a DataLoader, and takes the place of `validation_split`. With `resume`, the run goes on
        from the `checkpoint` file if there is one. A second `fit` goes on from the current weights.
        """
        self.check()
        is_own = self.checkpoint == self._own_checkpoint
        with interrupts.watching(), opened(self.checkpoint, resume, is_own) as saved:
            # Whatever Ctrl-C cuts short, it leaves no scope or random stream set outside this copy.
            return copy_context().run(self._fit, X, y, validation_data, saved)

    def _fit(self, X: Any, y: Any, validation_data: Any, saved: dict[str, Any] | None) -> History:
        schema, train, held_out = self._prepare(X, y, validation_data, has_old_split(saved))
        generator = self._generator or Generator().manual_seed(self.seed)
        is_first = weakref.ref(self.model) not in _trained
        run = Run(self, schema, train, held_out, generator, is_first)
        checkpoints = None if self.checkpoint is None else Checkpoints(self.checkpoint, run, saved)
        self._keep(schema, is_trained=True)
        self._generator, self._own_checkpoint = generator, self.checkpoint
        self.history = run.history
        try:
            return run.go(checkpoints.save if checkpoints else lambda: None)
        except DivergenceError:
            if checkpoints is not None:
                checkpoints.go_back_to_the_best_epoch()
            raise
        finally:
            if checkpoints is not None:
                checkpoints.note_the_end()
            code = run.compiled.team and run.compiled.team.compiled
            self.program, self.source = (code.listing, code.source) if code else ("", "")

    def _prepare(
        self, X: Any, y: Any, validation_data: Any, has_old_split: bool
    ) -> tuple[Schema, Examples, Examples | None]:
        """Read, decide the task, split and batch."""
        validation = read_validation(self.model, validation_data)
        if y is None and validation is None and self.validation_split and is_loader(X):
            data = read(self.model, split.in_dataset_order(X), None)
            data.loader = X
        else:
            data = read(self.model, X, y)
        schema = self._schema_of_the_last_fit() or self._decide(data, validation)
        rule = format_1.split_rows if has_old_split else split_rows
        return schema, *split.training_and_validation(self, schema, data, validation, rule)

    def _schema_of_the_last_fit(self) -> Schema | None:
        """It holds until the task changes, or the loss becomes one of another kind."""
        if self._schema is None or not self._is_trained or self.task != self._decided_for:
            return None
        kind, tasks = kind_of(self.loss), by_key(self._schema.tasks).values()
        return self._schema if kind is None or all(task.suits(kind) for task in tasks) else None

    def predict(self, X: Any) -> Array:
        """Class labels, as `fit` was given them, or values for regression."""
        return self._run(X, lambda task, output: task.predictions(output))

    def predict_proba(self, X: Any) -> Array:
        """A row of probabilities for each row of `X`, with a column for each of the `classes`."""

        def probabilities(task: Task, output: Tensor) -> Array:
            is_beside_classes = task.classes is None and isinstance(self.classes, tuple | dict)
            return task.predictions(output) if is_beside_classes else task.probabilities(output)

        return self._run(X, probabilities)

    def evaluate(self, X: Any, y: Any = None) -> dict[str, Any]:
        """The mean loss and each metric, in eval mode."""
        data = read(self.model, X, y)
        schema = self._schema_for(data)
        try:
            examples = schema.examples(data)
        except ValueError as error:
            if not self._is_trained and self._schema is not None:
                error.add_note(_LABELS_ARE_NOT_KNOWN)
            raise
        scores = measure(self.model, self.loss, schema, examples, self.named_metrics())
        self._keep(schema, self._is_trained)
        return scores

    def save(self, path: File) -> None:
        """Write the model's weights, together with the labels and the columns that they are for."""
        schema = self._current_schema()
        if schema is None:
            raise ValueError(
                "This Trainer has seen no data, so it has no labels or columns to save. `fit` it "
                "first, or save the weights alone with `tg.save(model.state_dict(), path)`."
            )
        save_model(self, schema, path)

    def load(self, path: File) -> None:
        """Take the weights, labels and columns that `save` wrote for a model like this one."""
        self._keep(load_model(self, path), is_trained=True)

    def _run(self, X: Any, read_output: Callable[[Task, Tensor], Array]) -> Array:
        data = read_inputs(self.model, X)
        schema = self._schema_for(data)
        found: Array = schema.run(self.model, data, read_output)
        self._keep(schema, self._is_trained)
        return found

    def _schema_for(self, data: Data) -> Schema:
        """Before any fit, the first labels that were used stay, so that no two answers disagree."""
        if schema := self._current_schema():
            return schema
        schema = self._decide(data)
        each(lambda task: task.require_every_class(), schema.tasks)
        return schema

    def _decide(self, data: Data, validation: Data | None = None) -> Schema:
        with using_generator(Generator().manual_seed(self.seed)):
            schema = decide(self.model, self.loss, self.task, data, validation)
        if earlier := _trained.get(weakref.ref(self.model)):
            inherit(schema, earlier, data, validation)
        return schema

    def _keep(self, schema: Schema, is_trained: bool) -> None:
        if is_trained or any(task.classes is not None for task in by_key(schema.tasks).values()):
            self._schema, self._is_trained, self._decided_for = schema, is_trained, self.task
        if is_trained:
            _trained[weakref.ref(self.model, _trained.pop)] = schema

    def _current_schema(self) -> Schema | None:
        """`task` may be set after a fit, in answer to an error that asks for it."""
        if self._schema is not None and self.task not in (None, self._decided_for):
            for key, task in by_key(self._schema.tasks).items():
                task.settle(task_for(self.task, key))
            self._decided_for = self.task
        return self._schema


_LABELS_ARE_NOT_KNOWN = (
    "This Trainer did not fit the model, and has already used those classes for its outputs. "
    "`trainer.save` and `trainer.load` keep the labels together with the weights."
)
