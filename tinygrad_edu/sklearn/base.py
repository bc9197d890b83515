"""What the classifier and the regressor share: split, standardise, build, train."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from tinygrad_edu import nn, optim
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.core.values.generator import Generator, using_generator
from tinygrad_edu.datasets.preparing import split_rows
from tinygrad_edu.sklearn import building, pickling
from tinygrad_edu.sklearn.scaling import Scale, ScaledNetwork
from tinygrad_edu.training import History, Trainer
from tinygrad_edu.training.data import tables
from tinygrad_edu.training.data.batches import ROWS_AT_ONCE
from tinygrad_edu.training.modes import evaluating

FEWEST_VALIDATION_ROWS = 10
"""With fewer, the validation loss says more about luck than about when to stop."""


@dataclass(eq=False, repr=False)
class NetworkEstimator(BaseEstimator):  # type: ignore[misc]
    """The parameters of both estimators.

    Args:
        hidden: the width of each hidden layer. () gives linear or logistic regression.
        module: in place of `hidden`, a function of (n_in, n_out) that builds any Module.
        activation: "relu", "tanh", "sigmoid", "gelu", or a class such as `nn.ELU`.
        dropout: the share of hidden units that each step drops.
        l1: adds ``l1 · Σ|w|`` over the weights, as they are for standardised data.
        l2: adds ``l2 · Σw²``.
        optimizer: a name such as "adam", "sgd" or "lbfgs", or a class or function that makes one.
            "auto" is Adam, or SGD given a `momentum`. For linear regression, and logistic
            regression with `l2`, it is L-BFGS, unless you set `l1` or an option of the descent.
        lr: the learning rate. None picks one for the optimizer.
        momentum: for the optimizers that have it.
        weight_decay: the optimizer's own decay. It spares the biases.
        batch_size: rows for each step, or None for all. "auto" is 32 to 256, or all for L-BFGS.
        max_epochs: the most passes over the training rows.
        validation_split: the share of rows held out for early stopping, if that makes at least 10.
            "auto" is 0.1, or none for L-BFGS.
        patience: stop after this many epochs with no gain of `min_delta`. None runs them all.
        min_delta: how much the validation loss must fall to renew the patience.
        standardize: False hands the features to the network as they are.
        compile: run epochs as machine code: True, False, or "auto" for where it pays.
        progress: show a progress bar.
        random_state: decides the weights, the split, the batches and dropout. None draws them
            from `np.random`.
    """

    hidden: Sequence[int] | int = (100,)
    _: KW_ONLY
    module: Callable[[int, int], nn.Module] | None = None
    activation: Any = "relu"
    dropout: float = 0.0
    l1: float = 0.0
    l2: float = 0.0
    optimizer: str | Callable[..., optim.Optimizer] = "auto"
    lr: float | None = None
    momentum: float = 0.0
    weight_decay: float = 0.0
    batch_size: int | Literal["auto"] | None = "auto"
    max_epochs: int = 200
    validation_split: float | Literal["auto"] = "auto"
    patience: int | None = 20
    min_delta: float = 1e-4
    standardize: bool = True
    compile: bool | Literal["auto"] = "auto"
    progress: bool = False
    random_state: int | np.random.RandomState | None = 0

    def __getstate__(self) -> dict[str, Any]:
        return pickling.as_plain_data(self.__dict__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(pickling.from_plain_data(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _start_fit(self, X: Any, y: Any, **checks: Any) -> tuple[Array, Array]:
        # If this fit fails, the last one's model must not answer for the new columns and classes.
        for name in ("model_", "history_"):
            if hasattr(self, name):
                delattr(self, name)
        return self._validated(X, y, **checks)  # type: ignore[no-any-return]

    def _validated(self, X: Any, y: Any = "no_validation", **checks: Any) -> Any:
        tables.refuse_blank_dates(X, "X")
        tables.refuse_blank_dates(y, "y")
        try:
            found = validate_data(self, X, y, dtype=np.float64, **checks)
        except ValueError:
            if hasattr(X, "iloc") and X.ndim == 2:  # this names the column at fault, and the cure
                tables.as_numbers(X, "X", np.dtype(np.float64))
            raise
        numbers = found[0] if isinstance(found, tuple) else found
        if numbers.min() == -(2.0**63):  # what a blank date in a list or a category has become
            tables.refuse_blank_dates(numbers.astype(np.int64).view("datetime64[s]"), "X")
        return found

    def _train(self, X: Array, y: Array, n_out: int, loss: nn.Module, has_classes: bool) -> None:
        weights_seed, split_seed, trainer_seed = self._seeds()
        kind = self._optimizer_kind(has_classes)
        is_lbfgs = building.is_lbfgs(kind)
        train, held_out = self._split(len(X), y if has_classes else None, is_lbfgs, split_seed)
        features = Scale(X[train]) if self.standardize else None
        targets = None if has_classes else Scale(y[train])
        X, y = _scaled(X, features), _scaled(y, targets)
        seeded = using_generator(Generator().manual_seed(weights_seed))(self._network)
        network = copy_context().run(seeded, X, n_out)  # so Ctrl-C cannot leave that stream set
        passed_on = ("max_epochs", "patience", "min_delta", "l1", "l2", "compile", "progress")
        trainer = Trainer(
            network,
            loss.to(next(network.parameters()).dtype),  # it may hold class weights
            building.optimizer_for(network, kind, self.lr, self.momentum, self.weight_decay),
            task="classification" if has_classes else "regression",
            batch_size=self._batch_size(len(train), is_lbfgs),
            validation_split=0,
            seed=trainer_seed,
            **{name: getattr(self, name) for name in passed_on},
        )
        if is_lbfgs:
            trainer.on_epoch_end = lambda history: _stop_once_settled(trainer, history)
        validation = (X[held_out], y[held_out]) if len(held_out) else None
        history = trainer.fit(X[train], y[train], validation_data=validation)
        if history.interrupted:  # or a search would score a half-trained model and go on
            raise KeyboardInterrupt
        if trainer.max_epochs < self.max_epochs:
            history.stop_reason = f"The training loss settled after {history.epochs} epochs."
        self.model_, self.history_ = ScaledNetwork(network, features, targets).eval(), history

    def _is_linear(self) -> bool:
        return self.module is None and np.size(self.hidden) == 0

    def _optimizer_kind(self, has_classes: bool) -> Any:
        """Go straight to the minimum where there is just one, unless a descent was asked for."""
        if self.optimizer != "auto":
            return self.optimizer
        # With no penalty, the weights for classes that a line separates would grow without end.
        has_minimum = self._is_linear() and (self.l2 or not has_classes)
        steps = ("lr", "momentum", "weight_decay", "l1", "batch_size")
        asks_for_descent = self._changed(*steps) or self.validation_split not in ("auto", 0)
        if has_minimum and not asks_for_descent:
            return "lbfgs"
        return "sgd" if self.momentum else "adam"

    def _changed(self, *names: str) -> list[str]:
        """Which of these parameters are not at their defaults."""
        defaults = vars(NetworkEstimator)
        return [name for name in names if not np.array_equal(getattr(self, name), defaults[name])]

    def _seeds(self) -> list[int]:
        state = self.random_state
        if state is None or isinstance(state, np.random.RandomState):
            state = int(check_random_state(state).randint(2**31 - 1))
        if not (isinstance(state, Integral) and state >= 0):
            raise ValueError(
                f"random_state is a whole number from 0 up, a RandomState or None, not {state!r}."
            )
        return np.random.SeedSequence(state).generate_state(3).tolist()

    def _split(
        self, rows: int, labels: Array | None, is_lbfgs: bool, seed: int
    ) -> tuple[Array, Array]:
        share = self.validation_split
        if share == "auto":  # one epoch of L-BFGS goes too far for stopping early to help
            share = 0 if is_lbfgs else 0.1
        if not (isinstance(share, Real) and 0 <= float(share) < 1):
            raise ValueError(f"validation_split is a share from 0 up to below 1, not {share!r}.")
        held_out = round(rows * share)
        is_enough = FEWEST_VALIDATION_ROWS <= held_out < rows
        return split_rows(rows, held_out if is_enough else 0, labels, seed)

    def _network(self, X: Array, n_out: int) -> nn.Module:
        if self.module is None:
            return building.layers(X.shape[1], self.hidden, n_out, self.activation, self.dropout)
        if unused := self._changed("hidden", "activation", "dropout"):
            raise ValueError(f"{unused[0]} has no effect on a module of your own. Set it in there.")
        return building.own_module(self.module, X, n_out)

    def _batch_size(self, rows: int, is_lbfgs: bool) -> int | None:
        if self.batch_size != "auto":
            return self.batch_size
        return None if is_lbfgs else min(max(rows // 32, 32), 256)

    def _outputs(self, X: Any) -> Array:
        check_is_fitted(self)
        X = self._validated(X, reset=False)
        with evaluating(self.model_):
            parts = [
                self.model_(wrap(X[start : start + ROWS_AT_ONCE].copy())).numpy()
                for start in range(0, len(X), ROWS_AT_ONCE)
            ]
        return np.concatenate(parts, dtype=np.float64)

    def _line(self) -> tuple[Array, Array]:
        check_is_fitted(self)
        return self.model_.line()


def _stop_once_settled(trainer: Trainer, history: History) -> None:
    if history.epochs > 1 and abs(history.train_loss[-1] - history.train_loss[-2]) < 1e-10:
        trainer.max_epochs = history.epochs


def _scaled(values: Array, scale: Scale | None) -> Array:
    return values if scale is None else (values - scale.mean.numpy()) / scale.spread.numpy()
