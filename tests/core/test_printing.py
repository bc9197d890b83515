"""A tensor prints as PyTorch's does, to the character."""

import numpy as np
import pytest

import tinygrad_edu as tg

DTYPES = ["float32"] * 4 + ["float64", "float16", "int64", "int32", "uint8", "bool"]


@np.errstate(all="ignore")
def random_array(random):
    sizes, chances = [0, 1, 2, 3, 7, 11, 40], [0.03, 0.17, 0.25, 0.2, 0.15, 0.1, 0.1]
    shape = random.choice(sizes, random.integers(0, 4), p=chances)
    exponents = random.integers(-7, 11) + random.choice([0, 1, 4]) * random.random(shape)
    values = np.asarray(random.choice([random.normal(size=shape), random.uniform(1, 2, shape)]))
    values = values * 10.0**exponents
    if random.random() < 0.3:
        values = np.round(values)
    if random.random() < 0.3:
        special = random.choice([0.0, -0.0, np.inf, -np.inf, np.nan], shape)
        values = np.where(random.random(shape) < 0.3, special, values)
    return np.asarray(values).astype(random.choice(DTYPES))


@pytest.mark.parametrize("seed", range(5))
def test_random_shapes_and_magnitudes(torch, seed):
    random = np.random.default_rng(seed)
    for _ in range(120):
        array = random_array(random)
        tracked = bool(array.dtype.kind == "f" and random.random() < 0.3)
        ours, theirs = (lib.tensor(array, requires_grad=tracked) for lib in (tg, torch))
        assert repr(ours) == repr(theirs)
        assert str(ours * 1) == str(theirs * 1)


@pytest.mark.parametrize(
    "options",
    [
        {"precision": 1},
        {"precision": 8, "linewidth": 40},
        {"threshold": 5, "edgeitems": 1},
        {"sci_mode": True},
        {"sci_mode": False},
        {"profile": "short"},
    ],
    ids=str,
)
def test_print_options(torch, options):
    random = np.random.default_rng(0)
    try:
        for lib in (tg, torch):
            lib.set_printoptions(**options)
        for _ in range(40):
            array = random_array(random)
            assert repr(tg.tensor(array)) == repr(torch.tensor(array))
    finally:
        for lib in (tg, torch):
            lib.set_printoptions(profile="default")
