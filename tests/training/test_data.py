"""Data as people hold it, and data that must be refused."""

import copy
import textwrap

import numpy as np
import pandas as pd
import pytest

import tinygrad_edu as tg
from tests.training.helpers import classifier, line, regressor, weights
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F
from tinygrad_edu.utils.data import DataLoader

X, Y = tg.datasets.iris()
X = (X * 10).round()
NAMES = ["a", "b", "c", "d"]
SPECIES = np.array(tg.datasets.IRIS_SPECIES)


def fitted(X, y, **options):
    trainer = classifier(max_epochs=2, **options)
    trainer.fit(X, y)
    return trainer


@pytest.mark.parametrize(
    "held",
    [
        X.tolist(),
        X.astype(np.uint8),
        X.astype(">f8"),
        X.astype(object),
        np.asfortranarray(X),
        tg.tensor(X, requires_grad=True),
        list(tg.tensor(X)),
        pd.DataFrame(X, columns=NAMES, index=range(500, 650)),
        pd.DataFrame(X).astype({0: "Int64", 1: "Float32", 2: object, 3: "category"}),
    ],
    ids=type,
)
def test_features_in_any_form_give_the_same_weights(held):
    before = np.array(
        copy.deepcopy(getattr(held, "data", held) if isinstance(held, tg.Tensor) else held)
    )
    trainer = fitted(held, Y)
    assert np.array_equal(weights(trainer.model), weights(fitted(X, Y).model))
    assert np.array_equal(trainer.predict(held), trainer.predict(X))
    assert np.array_equal(before, X)


@pytest.mark.parametrize(
    "labels",
    [
        Y.tolist(),
        Y[:, None],
        Y.astype(np.uint8),
        Y.astype(float),
        Y * 7 - 3,
        Y + 1,
        tg.tensor(Y),
        SPECIES[Y],
        SPECIES[Y].tolist(),
        pd.Series(SPECIES[Y]),
        pd.Series(SPECIES[Y], dtype="category"),
        pd.Series(Y, dtype="Int64"),
        pd.DataFrame({"species": SPECIES[Y]}),
    ],
    ids=type,
)
def test_labels_in_any_form_come_back_as_they_came(labels):
    trainer, plain = fitted(X, labels), fitted(X, Y)
    assert np.array_equal(weights(trainer.model), weights(plain.model))
    first_of_each = np.ravel(labels)[[0, 50, 100]]
    assert trainer.predict(X).tolist() == first_of_each[plain.predict(X)].tolist()
    assert trainer.predict_proba(X).sum(1) == pytest.approx(1, abs=1e-5)


def test_one_hot_rows_are_labels():
    assert np.array_equal(weights(fitted(X, np.eye(3)[Y]).model), weights(fitted(X, Y).model))


def test_labels_within_the_outputs_are_used_as_they_are():
    trainer = fitted(X, Y * 2, n_out=5)
    assert trainer.classes.tolist() == [0, 1, 2, 3, 4]
    assert trainer.predict(X).tolist() == trainer.model(tg.tensor(X)).argmax(1).tolist()


def test_a_second_fit_keeps_the_first_mapping():
    trainer = fitted(X, SPECIES[Y])
    trainer.fit(X[50:], SPECIES[Y][50:])
    assert trainer.classes.tolist() == SPECIES.tolist()
    with pytest.raises(ValueError, match="no output for: 'rose'"):
        trainer.fit(X, ["rose"] * 150)


@pytest.mark.parametrize("pair", [(0, 1), (False, True), (-1, 1), ("no", "yes"), (1.0, 2.0)])
@pytest.mark.parametrize("loss", [nn.BCEWithLogitsLoss(), F.binary_cross_entropy_with_logits])
def test_two_classes_with_one_logit(pair, loss):
    labels = np.array(pair)[(Y > 0) * 1]
    trainer = classifier(n_out=1, loss=loss)
    trainer.fit(X / 10, labels)
    predicted = trainer.predict(X / 10)
    assert predicted.dtype == labels.dtype and np.array_equal(predicted, labels)
    assert trainer.predict_proba(X / 10).argmax(1).tolist() == (Y > 0).tolist()


@pytest.mark.parametrize("loss", [nn.MSELoss(), lambda out, y: ((out - y) ** 2).mean()])
def test_a_flat_feature_and_a_flat_or_column_target_never_broadcast(loss):
    x, y = line()
    flat, column = regressor(loss=loss), regressor(loss=loss)
    assert flat.fit(pd.Series(x[:, 0]), y).val_loss == column.fit(x, y[:, None]).val_loss
    assert flat.model.weight.item() == pytest.approx(2, abs=0.2)
    assert (flat.predict([1, 2]).shape, column.predict([1, 2]).shape) == ((2,), (2, 1))


def test_a_loss_of_ones_own_can_classify():
    trainer = fitted(X, SPECIES[Y], loss=lambda out, y: F.cross_entropy(out, y))
    assert trainer.predict(X).tolist() == fitted(X, SPECIES[Y]).predict(X).tolist()


def test_a_model_that_looks_its_inputs_up_gets_integers():
    class Bigram(nn.Module):
        def __init__(self):
            super().__init__()
            self.table = nn.Parameter(tg.zeros(5, 5))

        def forward(self, x):
            return self.table[x]

    model, x = Bigram(), np.arange(100) % 5
    trainer = tg.Trainer(model, nn.CrossEntropyLoss(), optim.SGD([model.table], 1), progress=False)
    trainer.max_epochs = 2
    trainer.fit(x, (x + 1) % 5)
    assert trainer.predict([0, 4]).tolist() == [1, 0]


def test_a_model_that_writes_to_its_input_or_squeezes_changes_nothing_of_ours():
    class Careless(nn.Linear):
        def forward(self, x):
            return super().forward(x.mul_(2)).squeeze()

    x, y = (part.astype(np.float32) for part in line(33))
    model, before = Careless(1, 1), x.copy()
    sgd = optim.SGD(model.parameters(), lr=0.01)
    trainer = tg.Trainer(model, nn.MSELoss(), sgd, validation_split=0, progress=False)
    trainer.fit(x, y)
    assert trainer.predict(x[:1]) == pytest.approx(trainer.predict(x)[:1])
    assert np.array_equal(x, before)


def test_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=NAMES).assign(d=X[:, 3] > 10)
    trainer = fitted(frame, Y)
    assert np.array_equal(trainer.predict_proba(frame[NAMES[::-1]]), trainer.predict_proba(frame))
    with pytest.raises(ValueError, match=r"lacks the columns \['b'\]"):
        trainer.predict(frame.rename(columns={"b": "B"}))
    with pytest.raises(ValueError, match=r"4 features.*\[row\]"):
        trainer.predict(X[0])


def spoiled(value, dtype=float):
    data = X.astype(dtype)
    data[7, 2] = value
    return data


FRAME = pd.DataFrame(X, columns=NAMES)


@pytest.mark.parametrize(
    "X, y, cause",
    [
        (spoiled(np.nan), Y, r"(?s)NaN\) at row 7, column 2.*nanmedian"),
        (spoiled(None, object), Y, r"NaN\) at row 7, column 2"),
        (np.ma.masked_less(spoiled(-1), 0), Y, r"NaN\) at row 7, column 2"),
        (spoiled(-np.inf), Y, r"infinity.*row 7, column 2"),
        (spoiled(1e300), Y, r"row 7, column 2.*too large for float32"),
        (spoiled("n/a", object).tolist(), Y, r"text \('n/a' at row 7, column 2"),
        (pd.DataFrame(spoiled(np.nan), columns=NAMES), Y, r"(?s)row 7, column 'c'.*X.fillna"),
        (pd.DataFrame(spoiled(np.nan)).astype("Int64"), Y, r"row 7, column 2"),
        (FRAME.assign(b="red"), Y, r"(?s)Column 'b'.*text.*get_dummies\(X, columns=\['b'\]\)"),
        (FRAME.assign(b=pd.Timestamp(0)), Y, r"Column 'b'.*Timestamp"),
        ([[1, 2, 3, 4], [1]], [0, 1], "differ in length"),
        (X[:0], Y[:0], "empty"),
        (FRAME[[]], Y, "no columns.*sep="),
        (FRAME.reindex(range(151)), [*Y, 0], "row 150.*row is empty"),
        (X, pd.Series([np.nan] * 150), "whole column is empty"),
        (X, Y[:-1], "150 rows, but y has 149"),
        (X, np.arange(150) % 4, "4 classes.*only 3 outputs"),
        (X, Y + 0.5, "not class labels"),
        (X, [*SPECIES[Y][:-1], None], r"NaN\) at row 149"),
        (X, pd.Series([*SPECIES[Y][:-1], pd.NA], dtype="string"), r"NaN\) at row 149"),
        (X, ["a", 1] * 75, "mixes text and numbers"),
        (X[::10], Y[::10], "validation_split=0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_data_is_refused_before_a_weight_changes(X, y, cause):
    trainer = classifier()
    before = weights(trainer.model)
    with pytest.raises(ValueError, match=cause):
        trainer.fit(X, y)
    assert np.array_equal(weights(trainer.model), before)


@pytest.mark.parametrize(
    "name, value",
    [
        *[("batch_size", value) for value in (0, 2.5, True)],
        *[("validation_split", value) for value in (1, -0.1, None, 20)],
        *[("l2", value) for value in (-1, np.nan, np.inf)],
        ("max_epochs", 0),
        ("patience", -1),
        ("split", "random"),
        ("mode", "max"),
        ("monitor", "accuracy"),
        ("compile", "yes"),
    ],
)
def test_an_option_out_of_range_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        classifier(**{name: value})


def test_parts_that_do_not_belong_together_are_refused():
    model = nn.Linear(1, 1)
    with pytest.raises(TypeError, match="brackets"):
        tg.Trainer(model, nn.MSELoss, optim.SGD(model.parameters()))
    with pytest.raises(ValueError, match="none of this model's parameters"):
        tg.Trainer(model, nn.MSELoss(), optim.SGD(nn.Linear(1, 1).parameters()))
    with pytest.raises(ValueError, match="one number"):
        regressor(loss=nn.MSELoss(reduction="none")).fit(*line())
    with pytest.raises(ValueError, match="CrossEntropyLoss"):
        classifier(loss=nn.MSELoss()).fit(X, Y)
    with pytest.raises(TypeError, match="targets are missing"):
        classifier().fit(X)


def with_blank(values):
    return [*values[:-1], None]


@pytest.mark.parametrize(
    "X, y, cause",
    [
        (FRAME.assign(b=pd.array(with_blank([1, 2] * 74 + [None] * 2), "Int64")), Y, "blank"),
        (FRAME.assign(e=np.nan), Y, "column is empty"),
        (spoiled(None, object).tolist(), Y, "blank"),
        (FRAME.assign(b=pd.array([None, *"1" * 148, "?"], "string")), Y, r"'\?' at row 149"),
        (FRAME.assign(b="red"), Y, "categories"),
        (FRAME.assign(b=pd.Timestamp(0)), Y, "Timestamp"),
        (FRAME, pd.DataFrame({"species": with_blank(SPECIES[Y])}), "blank"),
        (X, with_blank(SPECIES[Y]), "blank"),
        (X, [*SPECIES[Y][:-1], "setosa "], "'setosa' and 'setosa '"),
        (X, [*SPECIES[Y][:-1], "Setosa"], "'Setosa' and 'setosa'"),
        (X, ["a", "b", "\xe9"] * 49 + ["e\u0301"] * 3, "spelled in two ways"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_lines_that_an_error_shows_mend_the_data(X, y, cause):
    names = {"X": copy.deepcopy(X), "y": y, "np": np, "pd": pd}
    with pytest.raises(ValueError, match=cause):
        fitted(X, y)
    for _ in range(2):  # converting text may leave blanks to fill
        try:
            fitted(names["X"], names["y"])
        except ValueError as error:
            exec(textwrap.dedent(str(error).split(":\n", 1)[1]), names)
    assert len(fitted(names["X"], names["y"]).classes) == 3


def test_the_rows_of_a_frame_and_its_target_columns_are_matched_by_name():
    trainer = fitted(FRAME, FRAME[["a", "b"]], n_out=2, loss=nn.MSELoss())
    assert trainer.evaluate(FRAME, FRAME[["b", "a"]]) == trainer.evaluate(FRAME, X[:, :2])
    assert np.array_equal(trainer.predict([FRAME.iloc[0][::-1]]), trainer.predict(X[:1]))


def test_a_model_that_does_not_fit_the_frame_shows_its_columns():
    with pytest.raises(RuntimeError, match=r"shape \[150, 5\] and the columns \['index', 'a'"):
        fitted(FRAME.reset_index(), Y)


def test_examples_that_make_no_batches_are_refused():
    examples = list(zip(X, Y, strict=True))
    with pytest.raises(TypeError, match="single examples"):
        classifier().fit(examples)
    with pytest.raises(ValueError, match="drop_last"):
        classifier().fit(DataLoader(examples, 128, drop_last=True))


def test_splitting_a_loader_leaves_batch_norm_no_lone_row():
    model = nn.Sequential(nn.BatchNorm1d(4), nn.Linear(4, 3))
    sgd = optim.SGD(model.parameters())
    trainer = tg.Trainer(model, nn.CrossEntropyLoss(), sgd, max_epochs=1, progress=False)
    history = trainer.fit(DataLoader(list(zip(X, Y, strict=True)), 17))
    assert (history.train_rows, history.val_rows) == (119, 31)


def test_validation_data_may_be_a_list_of_rows_and_their_labels():
    history = classifier(max_epochs=1).fit(X, Y, validation_data=[list(X[:7]), list(Y[:7])])
    assert history.val_rows == 7


def test_predictions_are_not_given_in_a_random_order():
    loader = DataLoader(tg.utils.data.TensorDataset(tg.tensor(X)), 10, shuffle=True)
    with pytest.raises(ValueError, match="shuffle=False"):
        classifier().predict(loader)


@pytest.mark.parametrize("options", [{"replacement": True}, {"num_samples": 50}])
def test_a_split_does_not_drop_the_options_of_a_sampler(options):
    rows = tg.utils.data.TensorDataset(tg.tensor(X), tg.tensor(Y))
    loader = DataLoader(rows, 10, sampler=tg.utils.data.RandomSampler(rows, **options))
    with pytest.raises(ValueError, match="cannot split these batches"):
        classifier().fit(loader)
