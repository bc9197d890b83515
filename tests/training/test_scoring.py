"""Losses and metrics are measured on the rows and classes that the user meant."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, hinge_loss

import tinygrad_edu as tg
from tests.training.helpers import classifier
from tinygrad_edu import nn, optim

X, Y = tg.datasets.iris()
NAMES = np.array(tg.datasets.IRIS_SPECIES)[Y]


@pytest.mark.parametrize(
    ("y", "metric"),
    [
        (Y, average_precision_score),
        (Y + 1, average_precision_score),  # its pos_label is 1, here the first class
        (NAMES, partial(average_precision_score, pos_label="setosa")),
    ],
)
def test_a_metric_gets_the_probability_of_its_positive_class(y, metric):
    history = classifier(4, 2, metrics=[metric]).fit(X[:100], y[:100])
    assert history.val_metrics["average_precision_score"][-1] == pytest.approx(1)


def test_a_metric_of_margins_is_not_given_labels():
    with pytest.raises(TypeError, match="hinge_loss needs margins"):
        classifier(4, 2, metrics=[hinge_loss]).fit(X[:100], Y[:100])


def test_a_plateau_scheduler_must_agree_on_which_way_is_better():
    trainer = classifier(monitor=tg.metrics.accuracy, max_epochs=9)
    trainer.scheduler = optim.lr_scheduler.ReduceLROnPlateau(trainer.optimizer)
    with pytest.raises(ValueError, match="needs mode='max'"):
        trainer.fit(X, Y)
    trainer.scheduler = optim.lr_scheduler.ReduceLROnPlateau(trainer.optimizer, "max")
    assert trainer.fit(X, Y).epochs == 9


def test_some_of_the_classes_cannot_name_the_outputs_of_a_model_trained_elsewhere():
    with pytest.raises(ValueError, match="which output is which class"):
        classifier().evaluate(X[50:], NAMES[50:])
    with pytest.raises(ValueError, match="which output is which class"):
        tg.experiments.confusion_matrix(classifier().model, X[50:], NAMES[50:])
    assert classifier().evaluate(X, NAMES) == classifier().evaluate(X, Y)


def test_ignore_index_is_refused_where_labels_are_numbered_anew():
    with pytest.raises(ValueError, match="ignore_index=2 may drop the wrong class"):
        classifier(loss=nn.CrossEntropyLoss(ignore_index=2)).fit(X, Y + 1)


def test_a_set_with_nothing_to_score_is_not_called_divergence():
    with pytest.raises(ValueError, match="each label is the loss's `ignore_index`"):
        classifier().fit(X, Y, validation_data=(X[:5], [-100] * 5))


@pytest.mark.parametrize("seed", range(5))
def test_a_split_gives_a_few_known_labels_to_both_sides(seed):
    y = np.full(150, -100)
    y[:5] = 0
    history = classifier(batch_size=None, max_epochs=1, seed=seed, metrics={"n": count}).fit(X, y)
    assert (history.train_metrics["n"], history.val_metrics["n"]) == ([4], [1])


def count(y_true, y_pred):
    return len(y_true)


@pytest.mark.parametrize("holder", [pd.Categorical, pd.Index, pd.array])
def test_labels_may_be_in_any_of_pandas_arrays(holder):
    assert classifier().evaluate(X, holder(NAMES)) == classifier().evaluate(X, Y)
    with pytest.raises(ValueError, match=r"blank \(NaN\) at row 149"):
        classifier().evaluate(X, holder([*NAMES[:-1], None]))


def test_target_columns_are_matched_by_name_in_validation_data():
    y = pd.DataFrame({"a": Y == 0, "b": Y == 1})
    first, second = (
        classifier(4, 2, loss=nn.BCEWithLogitsLoss(), max_epochs=1).fit(
            X, y, validation_data=(X, y[order])
        )
        for order in (["a", "b"], ["b", "a"])
    )
    assert first.val_loss == second.val_loss


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("start", [0, 50])
def test_a_batch_in_which_no_label_counts_is_passed_over(compile, start):
    options = {"batch_size": 5, "shuffle": False, "validation_split": 0, "max_epochs": 3}
    kept = np.ones(150, bool)
    kept[start : start + 50] = False
    expected = classifier(**options).fit(X[kept], Y[kept]).train_loss
    ignored = classifier(compile=compile, **options).fit(X, np.where(kept, Y, -100))
    assert ignored.train_loss == pytest.approx(expected, rel=1e-4)
    weights = tg.tensor(kept[::50]).float()
    weighted = classifier(compile=compile, loss=nn.CrossEntropyLoss(weights), **options).fit(X, Y)
    assert weighted.train_loss == pytest.approx(expected, rel=1e-4)


def test_with_no_validation_a_scheduler_watches_the_training_metric():
    model = tg.models.MLP(4, [], 3)
    sgd = optim.SGD(model.parameters(), lr=0.1)
    plateau = optim.lr_scheduler.ReduceLROnPlateau(sgd, "max")
    watch = {"metrics": [tg.metrics.accuracy], "monitor": "accuracy", "scheduler": plateau}
    options = {"validation_split": 0, "max_epochs": 5, "progress": False}
    history = tg.Trainer(model, nn.CrossEntropyLoss(), sgd, **watch, **options).fit(X, Y)
    assert plateau.best == max(history.train_metrics["accuracy"])
