"""What the targets and the outputs mean is never guessed."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import tinygrad_edu as tg
from tests.training.helpers import classifier, weights
from tinygrad_edu import nn, optim
from tinygrad_edu.datasets.preparing import split_rows
from tinygrad_edu.nn import functional as F
from tinygrad_edu.utils.data import (
    BatchSampler,
    DataLoader,
    IterableDataset,
    SubsetRandomSampler,
    TensorDataset,
)

X, Y = tg.datasets.iris()
X = tg.datasets.standardize(X)
NAMES = np.array(tg.datasets.IRIS_SPECIES)[Y]


def trainer(model, loss, **options):
    adam = optim.Adam(model.parameters(), lr=0.05)
    return tg.Trainer(model, loss, adam, **{"progress": False, "max_epochs": 10} | options)


def own_cross_entropy(scores, labels):
    return F.cross_entropy(scores, labels)


@pytest.mark.parametrize("ratings", [Y + 1, Y + 1.0, Y * 1.0, Y + 0.5, Y * 10, (Y > 0) + 1])
def test_numbers_reach_a_loss_of_ones_own_unchanged(ratings):
    seen = set()

    def pinball(out, target):
        seen.update(target.tolist())
        error, levels = target[:, None] - out, tg.tensor([0.1, 0.5, 0.9])
        return tg.maximum(levels * error, (levels - 1) * error).mean()

    fitted = trainer(nn.Linear(4, 3), pinball)
    fitted.fit(X, ratings)
    assert seen == set(ratings.tolist())
    if (ratings % 1 == 0).all():
        with pytest.raises(ValueError, match='task="regression"'):
            fitted.predict(X)
        fitted.task = "regression"
    assert np.array_equal(fitted.predict(X), fitted.model(tg.tensor(X)).detach())


def test_a_function_is_not_known_by_its_name():
    def cross_entropy(out, target):
        return (out.sum(1) - target).square().mean()

    fitted = trainer(nn.Linear(4, 3), cross_entropy)
    fitted.fit(X, X[:, 0])
    assert fitted.predict(X).shape == (150, 3)


@pytest.mark.parametrize("labels", [Y, NAMES, Y * 1.0, Y.astype(np.uint8)], ids=str)
def test_text_and_positions_still_mean_classes(labels):
    fitted = trainer(nn.Linear(4, 3), own_cross_entropy)
    fitted.fit(X, labels)
    assert (fitted.predict(X) == labels).mean() > 0.8
    assert fitted.predict_proba(X) == pytest.approx(fitted.model(tg.tensor(X)).softmax(1).data)


def test_other_labels_need_the_task():
    with pytest.raises(IndexError, match='task="classification"'):
        trainer(nn.Linear(4, 3), own_cross_entropy).fit(X, Y + 1)
    fitted = trainer(nn.Linear(4, 3), own_cross_entropy, task="classification")
    fitted.fit(X, Y + 1)
    assert (fitted.predict(X) == Y + 1).mean() > 0.8


@pytest.mark.parametrize("is_squashed", [False, True])
def test_one_output_for_two_values_is_asked_about(is_squashed):
    model = nn.Sequential(nn.Linear(4, 1), nn.Sigmoid() if is_squashed else nn.Identity())
    known = F.binary_cross_entropy if is_squashed else F.binary_cross_entropy_with_logits
    fitted = trainer(model, lambda out, y: known(out, y))
    fitted.fit(X, Y == 0)
    with pytest.raises(ValueError, match="Pass task="):
        fitted.predict(X)
    fitted.task = "classification"
    with pytest.raises(ValueError, match="Fit again"):
        fitted.predict(X)
    fitted.fit(X, Y == 0)
    assert np.array_equal(fitted.predict(X), Y == 0)
    expected = model[0](tg.tensor(X)).sigmoid().detach().ravel()
    assert fitted.predict_proba(X)[:, 1] == pytest.approx(expected)


@pytest.mark.parametrize("length", [3, 5])
@pytest.mark.parametrize("classes_last", [True, False])
def test_the_class_axis_is_the_one_that_the_loss_uses(length, classes_last):
    tokens = np.random.default_rng(0).integers(0, 5, (80, length))
    table = nn.Embedding(5, 5)
    if not classes_last:
        table.register_forward_hook(lambda module, args, out: out.mT)
    fitted = trainer(table, lambda out, y: F.cross_entropy(out.mT if classes_last else out, y))
    fitted.max_epochs = 30
    fitted.fit(tokens, (tokens + 1) % 5)
    assert np.array_equal(fitted.predict(tokens), (tokens + 1) % 5)
    assert np.array_equal(fitted.predict_proba(tokens).argmax(1), (tokens + 1) % 5)


@pytest.mark.parametrize(
    "last, loss, as_probabilities",
    [
        (nn.Softmax(1), lambda p, y: F.nll_loss(p.log(), y), lambda p: p),
        (nn.LogSoftmax(1), lambda p, y: F.nll_loss(p, y), tg.exp),
        (
            nn.Sigmoid(),
            lambda p, y: F.binary_cross_entropy(p, F.one_hot(y, 3).float()),
            lambda p: p,
        ),
        (nn.Identity(), lambda out, y: F.mse_loss(out, F.one_hot(y, 3).float()), None),
    ],
)
def test_probabilities_are_those_that_the_loss_means(last, loss, as_probabilities):
    fitted = trainer(nn.Sequential(nn.Linear(4, 3), last), loss)
    fitted.fit(X, Y)
    output = fitted.model(tg.tensor(X)).detach()
    assert np.array_equal(fitted.predict(X), output.argmax(1))
    if as_probabilities is None:
        with pytest.raises(ValueError, match="not known what probabilities"):
            fitted.predict_proba(X)
    else:
        assert fitted.predict_proba(X) == pytest.approx(as_probabilities(output), abs=1e-6)


def test_one_hot_rows_reach_a_loss_for_values_as_they_are():
    fitted = trainer(nn.Linear(4, 3), nn.MSELoss(), task="classification")
    fitted.fit(X, np.eye(3)[Y])
    assert (fitted.predict(X) == Y).mean() > 0.7


# Labels stay with the model


def reloaded():
    first, second = classifier(), classifier()
    first.fit(X, Y + 1)
    second.model.load_state_dict(first.model.state_dict())
    return first, second


def test_evaluate_and_predict_agree_in_either_order():
    first, second = reloaded()
    assert second.evaluate(X, Y + 1) == first.evaluate(X, Y + 1)
    assert np.array_equal(second.predict(X), first.predict(X))
    first, second = reloaded()
    assert np.array_equal(second.predict(X), first.predict(X) - 1)
    with pytest.raises(ValueError, match=r"(?s)no output for: 3.*trainer\.load"):
        second.evaluate(X, Y + 1)
    second.fit(X, NAMES)
    assert set(second.predict(X)) == set(NAMES)


def test_save_and_load_keep_weights_labels_and_columns(tmp_path):
    frame = pd.DataFrame(X, columns=["a", 2, pd.Timestamp(0), ("x", "y")])
    first, second = classifier(), classifier()
    first.fit(frame, NAMES)
    first.save(tmp_path / "model.safetensors")
    second.load(tmp_path / "model.safetensors")
    assert np.array_equal(second.predict(frame.iloc[:, ::-1]), first.predict(frame))
    assert second.evaluate(frame[50:], NAMES[50:]) == first.evaluate(frame[50:], NAMES[50:])


def test_a_file_that_does_not_fit_changes_nothing(tmp_path):
    first, other = classifier(), classifier(n_out=4)
    with pytest.raises(ValueError, match="has seen no data"):
        first.save(tmp_path / "model")
    first.fit(X, NAMES)
    first.save(tmp_path / "model")
    before = weights(other.model)
    with pytest.raises(RuntimeError, match=r"fc2\.weight"):
        other.load(tmp_path / "model")
    assert np.array_equal(weights(other.model), before) and other.classes is None
    tg.save(first.model.state_dict(), tmp_path / "weights")
    with pytest.raises(ValueError, match="load_state_dict"):
        first.load(tmp_path / "weights")


# Input is never spoiled


@pytest.mark.parametrize("dtype", [np.int64, np.float64])
def test_numbers_that_float32_merges_are_refused_unless_that_is_harmless(dtype):
    seconds = (1_700_000_000 + np.arange(150)).astype(dtype)
    with pytest.raises(ValueError, match="Column 't' of X holds numbers too large for float32"):
        classifier(2).fit(pd.DataFrame({"a": Y, "t": seconds}), Y)
    with pytest.raises(ValueError, match="of y holds numbers too large"):
        classifier(n_out=1, loss=nn.MSELoss()).fit(X, seconds)
    prices = np.r_[50_000_000, 50_000_001, np.arange(148) * 100_000].astype(dtype)
    assert np.isfinite(classifier(1).evaluate(prices, Y)["loss"])


def test_a_blank_date_is_no_label_and_no_number():
    days = np.array(["2020-01-01", "2020-01-02", "NaT"], "datetime64[D]")
    with pytest.raises(ValueError, match=r"blank date \(NaT\) at row 100"):
        classifier().fit(X, days[Y])
    assert np.array_equal(tg.datasets.standardize(days), [-1, 1, np.nan], equal_nan=True)


class Stream(IterableDataset):
    def __iter__(self):
        return iter(tg.tensor(np.random.permutation(X)))


class NumPySampler:
    def __iter__(self):
        return iter(np.random.default_rng(0).permutation(150).tolist())


class MixesBatches(DataLoader):
    def __iter__(self):
        batches = list(super().__iter__())
        return (batches[number] for number in np.random.permutation(len(batches)))


ROWS = TensorDataset(tg.tensor(X))


@pytest.mark.parametrize(
    "loader",
    [
        DataLoader(ROWS, batch_sampler=BatchSampler(SubsetRandomSampler(range(150)), 32, False)),
        DataLoader(ROWS, 32, sampler=NumPySampler()),
        DataLoader(TensorDataset(tg.tensor(X[:2])), 2, shuffle=True),
        DataLoader(Stream(), 32),
        MixesBatches(ROWS, 8),
        DataLoader(list(X), 32, collate_fn=lambda rows: tg.tensor(np.array(sorted(rows, key=sum)))),
        DataLoader(list(X), 32, collate_fn=lambda rows: tg.tensor(np.random.permutation(rows))),
    ],
)
def test_a_loader_that_shuffles_in_any_way_is_refused_at_predict(loader):
    with pytest.raises(ValueError, match="This loader shuffles"):
        classifier().predict(loader)


def test_an_order_that_the_user_wrote_down_is_kept():
    made = classifier()
    found = made.predict_proba(DataLoader(ROWS, 2, sampler=[120, 3, 60]))
    assert found == pytest.approx(made.predict_proba(X[[120, 3, 60]]))


@pytest.mark.parametrize("seed", range(20))
def test_a_stratified_split_gives_each_class_its_share(seed):
    rng = np.random.default_rng(seed)
    sizes = np.r_[rng.integers(20, 300, 3), rng.integers(2, 6, rng.integers(0, 100))]
    labels, share = np.repeat(np.arange(len(sizes)), sizes), rng.uniform(0.05, 0.45)
    held_out = round(len(labels) * share)
    counts = np.bincount(
        labels[split_rows(len(labels), held_out, labels, seed)[1]], None, len(sizes)
    )
    assert counts.sum() == held_out and (counts < sizes).all()
    assert np.abs(counts - sizes * held_out / len(labels)).max() < 1


def test_probability_metrics_work_when_the_rows_lack_a_class():
    scores = {
        "log": metrics.log_loss,
        "brier": metrics.brier_score_loss,
        "ovr": partial(metrics.roc_auc_score, multi_class="ovr"),
        "ovo": partial(metrics.roc_auc_score, multi_class="ovo"),
        "top": metrics.top_k_accuracy_score,
        "precision": metrics.average_precision_score,
    }
    fitted = classifier(metrics=scores)
    fitted.fit(X, NAMES, validation_data=(X[:100], NAMES[:100]))
    found = fitted.evaluate(X[:100], NAMES[:100])
    assert found["log"] == pytest.approx(found["loss"], rel=1e-4)
    assert min(found[name] for name in ("ovr", "ovo", "top", "precision")) > 0.95


def test_class_weights_that_cancel_are_told():
    loss = nn.CrossEntropyLoss(tg.tensor([1.0, 2.0, 9.0]))
    classifier(loss=loss, batch_size=119, max_epochs=4).fit(X, Y)  # a last batch of one is fine
    with pytest.warns(tg.MistakeWarning, match="cancels the row's weight"):
        classifier(loss=loss, batch_size=1, max_epochs=1).fit(X, Y)


# Several inputs and outputs


class WideAndDeep(nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.head, self.side = nn.Embedding(3, 2), nn.Linear(6, 3), nn.Linear(6, 1)

    def forward(self, wide, ids):
        both = tg.cat([wide, self.table(ids)], 1)
        return {
            "features": both,
            "scores": self.head(both),
            "size": self.side(both),
            "norm": both.norm(),
        }


def both_losses(out, y):
    return F.cross_entropy(out["scores"], y["scores"]) + F.mse_loss(out["size"], y["size"])


def test_several_inputs_come_as_a_tuple_a_dict_or_a_loader():
    found = []
    for data in [
        ((X, Y), NAMES),
        ({"ids": pd.Series(Y), "wide": pd.DataFrame(X)}, NAMES),
        (DataLoader(list(zip(X, Y, NAMES.tolist(), strict=True)), 32),),
        (
            DataLoader(
                [
                    ({"wide": x, "ids": i}, str(name))
                    for x, i, name in zip(X, Y, NAMES, strict=True)
                ],
                32,
            ),
        ),
    ]:
        tg.manual_seed(0)
        loss = lambda out, y: F.cross_entropy(out["scores"], y)  # noqa: E731
        fitted = trainer(WideAndDeep(), loss, shuffle=False, metrics=[tg.metrics.accuracy])
        found.append(fitted.fit(*data).train_loss)
        predicted = fitted.predict(data[0])
        assert (
            np.array_equal(predicted["scores"], NAMES) and fitted.evaluate(*data)["accuracy"] == 1
        )
        assert predicted["features"].shape == (150, 6) and predicted["norm"] is None
    assert all(losses == pytest.approx(found[0]) for losses in found)


def test_several_targets_each_have_a_task(tmp_path):
    fitted, other = trainer(WideAndDeep(), both_losses), trainer(WideAndDeep(), both_losses)
    fitted.fit((X, Y), {"scores": NAMES, "size": X[:, 0]})
    fitted.save(tmp_path / "model")
    other.load(tmp_path / "model")
    predicted = other.predict((X, Y))
    assert np.array_equal(predicted["scores"], NAMES)
    assert tg.metrics.r2(X[:, 0], predicted["size"]) > 0.9
    assert other.predict_proba((X, Y))["scores"].sum(1) == pytest.approx(1, abs=1e-5)


def test_parts_that_do_not_match_are_named():
    fitted = trainer(WideAndDeep(), both_losses)
    with pytest.raises(ValueError, match=r"X\[0\] has 150 rows, but X\[1\] has 149"):
        fitted.fit((X, Y[1:]), {"scores": NAMES, "size": X[:, 0]})
    with pytest.raises(ValueError, match="has a part 'kind', but the model has no such output"):
        fitted.fit((X, Y), {"kind": NAMES})
    with pytest.raises(TypeError, match="returns 4 outputs"):
        trainer(WideAndDeep(), nn.CrossEntropyLoss()).fit((X, Y), Y)


def test_a_tuple_of_rows_is_one_input():
    assert classifier().evaluate(tuple(X), tuple(NAMES)) == classifier().evaluate(X, NAMES)


def test_sequences_of_different_lengths_show_all_their_classes():
    batches = [(tg.full((2, n), n - 2), tg.full((2, n), n * 10)) for n in (2, 3, 4)]
    loss = lambda out, y: F.cross_entropy(out.mT, y)  # noqa: E731
    fitted = trainer(nn.Embedding(3, 3), loss, task="classification", validation_split=0)
    fitted.max_epochs = 40
    fitted.fit(batches)
    assert fitted.predict([[0, 1, 2, 0]]).tolist() == [[20, 30, 40, 20]]


def test_a_loader_with_its_own_way_to_serve_is_not_split():
    with pytest.raises(ValueError, match="cannot split"):
        classifier().fit(MixesBatches(TensorDataset(tg.tensor(X), tg.tensor(Y)), 8))


@pytest.mark.parametrize(
    "loss",
    [
        lambda out, y: (out - y).square().mean(),
        lambda out, y: (out.squeeze(1) - y).square().mean(),
        lambda out, y: (out - y.unsqueeze(1)).square().mean(),
        lambda out, y: F.mse_loss(out, y),
        lambda out, y: F.mse_loss(out[:, 0], y),
    ],
)
@pytest.mark.filterwarnings("error")
def test_flat_targets_never_broadcast_in_a_loss_of_ones_own(loss):
    made = trainer(nn.Linear(4, 1), loss, max_epochs=20)
    made.fit(X, X[:, 0])
    assert tg.metrics.r2(X[:, 0], made.predict(X)) > 0.9


@pytest.mark.parametrize(
    ("last", "loss", "is_a_logit"),
    [
        (nn.Identity(), lambda z, y: F.binary_cross_entropy_with_logits(z[:, 0], y), True),
        (nn.Identity(), lambda z, y: (1 - z * (2 * y - 1)).relu().mean(), True),
        (nn.Hardsigmoid(), lambda p, y: F.binary_cross_entropy(p, y), False),
        (nn.Hardsigmoid(), lambda p, y: -(tg.where(y > 0, p, 1 - p) + 1e-6).log().mean(), False),
        (nn.Identity(), lambda p, y: (p - y).square().mean(), False),
        (nn.Identity(), nn.MSELoss(), False),
    ],
)
def test_a_single_output_is_a_logit_only_if_the_loss_takes_one(last, loss, is_a_logit):
    tg.manual_seed(0)
    made = trainer(nn.Sequential(nn.Linear(4, 1), last), loss, task="classification")
    made.fit(X, Y > 0)
    out = made.model(tg.tensor(X)).detach()[:, 0]
    expected = out.sigmoid() if is_a_logit else out.clamp(0, 1)
    assert made.predict_proba(X)[:, 1] == pytest.approx(expected.numpy())
    assert (made.predict(X) == (Y > 0)).mean() > 0.95


@pytest.mark.parametrize("width", [1, 3, 8])
def test_an_output_that_the_loss_ignores_is_not_the_prediction(width):
    class ShowsItsFeatures(nn.Module):
        def __init__(self):
            super().__init__()
            self.side, self.head = nn.Linear(4, width), nn.Linear(4, 3)

        def forward(self, x):
            return self.side(x), self.head(x)

    made = trainer(ShowsItsFeatures(), lambda out, y: F.cross_entropy(out[1], y))
    made.fit(X, Y)
    assert (made.predict(X)[1] == Y).mean() > 0.75


@pytest.mark.parametrize("labels", [NAMES, Y + 1])
def test_a_new_trainer_keeps_the_labels_and_columns_of_its_model(labels):
    frame, first = pd.DataFrame(X, columns=list("abcd")), classifier()
    first.fit(frame, labels)
    expected, mixed = first.predict(frame), frame[list("dcba")]
    assert (trainer(first.model, nn.CrossEntropyLoss()).predict(mixed) == expected).all()
    second = trainer(first.model, nn.CrossEntropyLoss())
    assert second.fit(mixed[50:], labels[50:]).start["train"] < 0.5
    assert second.classes.tolist() == first.classes.tolist()
    third = trainer(first.model, nn.CrossEntropyLoss(), max_epochs=1)
    third.fit(frame, Y + 7)
    assert third.classes.tolist() == [7, 8, 9]


def test_a_loss_of_another_kind_reads_the_outputs_afresh():
    made = trainer(nn.Linear(4, 1), nn.MSELoss())
    made.fit(X, 1 * (Y > 0))
    made.loss = nn.BCEWithLogitsLoss()
    made.fit(X, 1 * (Y > 0))
    assert (made.predict(X) == (Y > 0)).mean() > 0.95


def test_several_tables_in_a_list_are_told_to_be_a_tuple():
    with pytest.raises(ValueError, match=r"X has 2 rows, .* in a tuple"):
        classifier().fit([X[:, :2], X[:, 2:]], Y)


def test_a_loader_without_targets_fills_an_optional_input():
    class Optional(nn.Linear):
        def forward(self, x, more=None):
            return super().forward(x + more)

    made = trainer(Optional(4, 3), nn.CrossEntropyLoss())
    made.fit((X, X), Y)
    loader = DataLoader(TensorDataset(tg.tensor(X), tg.tensor(X)), 32)
    assert (made.predict(loader) == made.predict((X, X))).all()


@pytest.mark.parametrize("metric", [metrics.brier_score_loss, metrics.average_precision_score])
def test_a_metric_for_two_classes_takes_text_labels(metric):
    made, labels = classifier(n_out=2, metrics={"m": metric}), np.where(Y > 1, "yes", "no")
    made.fit(X, labels)
    expected = metric(Y > 1, made.predict_proba(X)[:, 1])
    assert made.evaluate(X, labels)["m"] == pytest.approx(expected)


def test_a_blank_date_is_found_in_a_category_and_a_list():
    from tinygrad_edu.sklearn import Regressor

    days = pd.Series(pd.to_timedelta([1, None, 3], "D"))
    for table in days.astype("category").to_frame(), [[day] for day in days.to_numpy()]:
        with pytest.raises(ValueError, match=r"blank date \(NaT\) at row 1"):
            Regressor().fit(table, [1.0, 2, 3])


def test_under_a_loss_for_distances_the_nearest_class_is_predicted():
    tg.manual_seed(0)
    model = nn.Linear(4, 3)
    optimizer = optim.Adam(model.parameters(), 0.1)
    trainer = tg.Trainer(model, lambda far, y: F.cross_entropy(-far, y), optimizer, max_epochs=20)
    trainer.fit(X, NAMES)
    assert np.mean(trainer.predict(X) == NAMES) > 0.9
    assert np.mean(trainer.predict_proba(X).argmax(1) == Y) > 0.9


def test_integers_that_float32_merges_are_refused_in_batches_of_one_too():
    ids = tg.arange(40)[:, None] + 10**9
    batches = DataLoader(TensorDataset(ids, tg.randn(40, 1)), batch_size=1)
    model = nn.Linear(1, 1)
    with pytest.raises(ValueError, match="too large for float32"):
        tg.Trainer(model, nn.MSELoss(), optim.SGD(model.parameters(), 0.1)).fit(batches)


def test_costs_that_sum_to_one_are_not_taken_for_probabilities():
    model = nn.Sequential(nn.Linear(4, 3), nn.Softmax(1))
    optimizer = optim.Adam(model.parameters(), 0.1)
    trainer = tg.Trainer(model, lambda cost, y: F.cross_entropy(-cost, y), optimizer, max_epochs=5)
    trainer.fit(X, NAMES)
    chances = trainer.predict_proba(X)
    assert chances.min() > 0 and np.allclose(chances.sum(1), 1)
