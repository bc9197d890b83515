"""A tensor made from a read-only array can be changed, and the array stays as it was."""

import numpy as np
import pandas as pd
import pytest

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.utils.data import default_collate, default_convert

ROWS = [[1.0, -2.0], [3.0, 4.0]]
MAKERS = [
    "tg.from_numpy(a)",
    "tg.as_tensor(a)",
    "tg.as_tensor(a, dtype=tg.float32)",
    "tg.tensor(a)",
    "tg.Tensor(a)",
    "tg.FloatTensor(a)",
    "tg.from_numpy(a).float().to('cpu').type(tg.FloatTensor).detach()",
    "tg.from_numpy(a.T).T",
    "nn.Parameter(tg.from_numpy(a)).data",
    "nn.Buffer(tg.as_tensor(a))",
    "default_convert(a)",
    "default_collate(list(a))",
]
WRITES = [
    "x -= 1",
    "x[0] = 7",
    "x[x < 0] = 0",
    "x[:, 1].zero_()",
    "x.copy_(tg.ones(2))",
    "x.numpy()[0] = 7",
    "tg.mul(x, 2, out=x)",
    "nn.ReLU(inplace=True)(x)",
    "nn.init.eye_(x)",
]


@pytest.fixture
def frame():
    frame = pd.DataFrame(ROWS, dtype="float32")
    assert not frame.values.flags.writeable
    yield frame
    assert frame.values.tolist() == ROWS


@pytest.mark.parametrize("maker", MAKERS)
def test_each_write_works_as_on_any_tensor(frame, maker):
    names = {"tg": tg, "nn": nn, "a": frame.values}
    names |= {"default_convert": default_convert, "default_collate": default_collate}
    for write in WRITES:
        made, plain = eval(maker, names), tg.tensor(ROWS)
        for x in (made, plain):
            exec(write, names | {"x": x})
        assert made.tolist() == plain.tolist() != ROWS, write


@pytest.mark.parametrize("kind", [optim.SGD, optim.Adam, optim.RMSprop, optim.LBFGS])
def test_it_trains(frame, kind):
    def trained(start):
        weight = nn.Parameter(start)
        optimizer = kind([weight], lr=0.1)

        def closure():
            optimizer.zero_grad()
            loss = weight.square().sum()
            loss.backward()
            return loss

        for _ in range(3):
            optimizer.step(closure)
        return weight.tolist()

    assert trained(tg.from_numpy(frame.values)) == trained(tg.tensor(ROWS)) != ROWS


def test_gradcheck_can_nudge_it(frame):
    x = tg.from_numpy(frame.astype(float).values).requires_grad_()
    assert tg.autograd.gradcheck(tg.sin, x)


def test_an_array_that_can_be_changed_is_still_shared():
    array = np.zeros(2)
    tg.from_numpy(array).add_(1)
    assert array.tolist() == [1, 1]


def test_a_mapped_file_is_neither_copied_nor_changed(tmp_path):
    np.save(tmp_path / "large.npy", np.zeros(3))
    mapped = np.load(tmp_path / "large.npy", mmap_mode="r")
    x = tg.from_numpy(mapped)
    assert np.shares_memory(x.numpy(), mapped)
    with pytest.raises(RuntimeError, match="mapped file"):
        x += 1
