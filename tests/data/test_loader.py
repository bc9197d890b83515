"""The loader's short cut for tensors. Its batches are compared with PyTorch's in tests/parity."""

import pytest

import tinygrad_edu as tg
from tinygrad_edu.utils.data import DataLoader, Subset, TensorDataset, random_split


def squares(kind=TensorDataset):
    return kind(tg.arange(20), tg.arange(20) ** 2)


@pytest.mark.parametrize(
    "choose",
    [
        lambda data: data,
        lambda data: random_split(data, [0.5, 0.5])[0],
        lambda data: Subset(Subset(data, tg.arange(5, 20)), range(10)),
    ],
)
def test_a_shuffled_batch_is_not_read_sample_by_sample(choose, monkeypatch):
    monkeypatch.setattr(TensorDataset, "__getitem__", lambda *_: pytest.fail("one by one"))
    x, y = next(iter(DataLoader(choose(squares()), batch_size=8, shuffle=True)))
    assert len(set(x.tolist())) == 8 and tg.equal(x**2, y)


def test_a_subclass_that_changes_its_samples_is_asked_for_each():
    class Negated(TensorDataset):
        def __getitem__(self, index):
            return -super().__getitem__(index)[0]

    class Doubled(Subset):
        def __getitem__(self, index):
            return 2 * super().__getitem__(index)

    assert next(iter(DataLoader(Doubled(squares(Negated), [3, 4]), 2))).tolist() == [-6, -8]


def test_changing_a_batch_leaves_the_data_set_alone():
    data = squares()
    next(iter(DataLoader(data, 20)))[0].zero_()
    assert data.tensors[0].tolist() == list(range(20))


def test_samples_of_different_shapes_are_named():
    with pytest.raises(RuntimeError, match=r"\[2\] and \[3\].*collate_fn"):
        next(iter(DataLoader([tg.ones(3), tg.ones(2)], 2)))


def test_a_gradient_passes_back_through_a_batch():
    data = tg.ones(3, requires_grad=True)
    next(iter(DataLoader(TensorDataset(data), 2)))[0].sum().backward()
    assert data.grad.tolist() == [1, 1, 0]


def test_a_subset_may_be_chosen_by_nonzero():
    chosen = (tg.arange(4) > 1).nonzero()
    assert next(iter(DataLoader(Subset(["a", "b", "c", "d"], chosen), 2))) == ["c", "d"]


@pytest.mark.parametrize("positions", [[(1,), (2,)], [slice(0, 2), slice(2, 4)]])
def test_a_batch_holds_the_samples_whatever_their_index(positions):
    data = squares()
    _, batch = next(iter(DataLoader(data, 2, sampler=positions)))
    assert batch.tolist() == [data[position][1].tolist() for position in positions]


def test_a_mask_is_not_taken_for_indices_when_it_fits_one_batch():
    with pytest.raises(RuntimeError, match="one shape"):
        next(iter(DataLoader(Subset(squares(), tg.arange(20) > 9), 20)))


@pytest.mark.parametrize(
    ("kind", "args"), [(TensorDataset, [tg.arange(2)]), (Subset, [range(2), range(2)])]
)
def test_a_subclass_may_read_whole_batches_itself(kind, args):
    class Tens(kind):
        def __getitems__(self, positions):
            return [10 * position for position in positions]

    assert next(iter(DataLoader(Tens(*args), 2))).tolist() == [0, 10]
