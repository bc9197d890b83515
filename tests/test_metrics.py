import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as theirs

import tinygrad_edu as tg
from tinygrad_edu import metrics as ours

RATES = [
    (ours.precision, theirs.precision_score),
    (ours.recall, theirs.recall_score),
    (ours.f1, theirs.f1_score),
]


def pairs_of(element):
    return st.lists(st.tuples(element, element), min_size=2, max_size=20).map(
        lambda rows: tuple(map(list, zip(*rows, strict=True)))
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(pairs_of(st.integers(-1, 3)) | pairs_of(st.sampled_from(["cat", "dog", "emu"])), st.data())
def test_class_metrics_agree_with_scikit_learn(pair, data):
    assert ours.accuracy(*pair) == pytest.approx(theirs.accuracy_score(*pair))
    assert ours.error_rate(*pair) == pytest.approx(theirs.zero_one_loss(*pair))
    assert np.array_equal(ours.confusion_matrix(*pair), theirs.confusion_matrix(*pair))
    average = data.draw(st.sampled_from(["macro", "micro", "weighted", None]))
    mine, other = data.draw(st.sampled_from(RATES))
    assert mine(*pair, average=average) == pytest.approx(other(*pair, average=average))
    positive = pair[0][0]
    expected = other(*pair, labels=[positive], average="macro")
    assert mine(*pair, pos_label=positive) == pytest.approx(expected)


@pytest.mark.parametrize("mine, other", RATES)
def test_the_default_average(mine, other):
    two, three = ([0, 1, 1, 1, 0], [1, 1, 0, 0, 0]), ([0, 1, 2, 2], [0, 2, 2, 2])
    assert mine(*two) == pytest.approx(other(*two))
    assert mine(*three) == pytest.approx(other(*three, average="macro", zero_division=0))
    with pytest.raises(ValueError, match="pos_label='yes'"):
        mine(["no", "yes"], ["no", "no"])


@given(pairs_of(st.integers(-50, 50).map(lambda n: n / 4)))
def test_regression_metrics_agree_with_scikit_learn(pair):
    truth, column = pair[0], tg.tensor(pair[1], requires_grad=True)[:, None]
    assert ours.mse(truth, column) == pytest.approx(theirs.mean_squared_error(*pair))
    assert ours.mae(truth, column) == pytest.approx(theirs.mean_absolute_error(*pair))
    assert ours.r2(truth, column) == pytest.approx(theirs.r2_score(*pair))


def test_the_confusion_matrix_follows_the_labels_given():
    pair, labels = (["a", "b", "b"], ["a", "a", "b"]), ["b", "z", "a"]
    expected = theirs.confusion_matrix(*pair, labels=labels)
    assert np.array_equal(ours.confusion_matrix(*pair, labels), expected)


@pytest.mark.parametrize(
    "y_pred, cause",
    [([0.2, 0.9], "threshold"), ([[1, 0], [0, 1]], "argmax"), ([0], "shape"), (["0", "1"], "text")],
)
def test_what_are_no_labels_is_refused(y_pred, cause):
    with pytest.raises(ValueError, match=cause):
        ours.accuracy([0, 1], y_pred)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(pairs_of(st.lists(st.integers(0, 1), min_size=3, max_size=3)))
def test_rows_with_several_labels_agree_with_scikit_learn(pair):
    assert ours.accuracy(*pair) == pytest.approx(theirs.accuracy_score(*pair))
    for mine, other in RATES:
        for average in ("macro", "micro", "weighted", None):
            assert mine(*pair, average=average) == pytest.approx(other(*pair, average=average))


def test_a_table_that_would_be_scored_cell_by_cell_is_refused():
    with pytest.raises(ValueError, match="ravel"):
        ours.accuracy([[0, 2]], [[0, 1]])
    with pytest.raises(ValueError, match="argmax"):
        ours.confusion_matrix([[0, 1]], [[0, 1]])


def test_objects_are_checked_as_plain_labels_are():
    for odd in (["a", None], ["a", np.nan], [1, None]):
        with pytest.raises(ValueError, match="y_true has blanks"):
            ours.accuracy(np.array(odd, object), odd[:1] * 2)
    with pytest.raises(ValueError, match="must hold class labels"):
        ours.accuracy([1, 0], np.array([0.9, 0.1], object))


def test_names_given_as_labels_do_not_give_a_matrix_of_zeros():
    with pytest.raises(ValueError, match=r"labels that occur are \[0, 1\]"):
        ours.confusion_matrix([0, 1], [0, 1], labels=["cat", "dog"])
