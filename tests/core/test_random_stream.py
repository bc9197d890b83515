"""After the same seed, every draw is PyTorch's, and leaves the stream where PyTorch's does."""

import random

import pytest

DRAWS = [
    "torch.rand({n})",
    "torch.rand({n}, dtype=torch.float64)",
    "torch.randn({n})",
    "torch.randn({n}, dtype=torch.float64)",
    "torch.randn(2, {n})",
    "torch.randint(-3, 10, ({n},))",
    "torch.randint(2**28 - 1, ({n},))",
    "torch.randint(2**28, ({n},))",
    "torch.randint(2**40, ({n},))",
    "torch.randperm({n})",
    "torch.bernoulli(torch.linspace(0, 1, {n}))",
    "torch.empty({n}).bernoulli_(0.3)",
    "torch.empty({n}).uniform_(-2, 5)",
    "torch.empty({n}).normal_(1, 3)",
    "torch.multinomial(torch.arange(1.0, {n} + 2), {n} + 1)",
    "torch.multinomial(torch.arange(1.0, 5), {n} + 1, replacement=True)",
    "F.dropout(torch.ones({n}), 0.4)",
    "nn.Dropout(0.1)(torch.ones(3, {n}))",
    "nn.Linear({n} + 1, 3)",
    "nn.Embedding({n} + 1, 2)",
    "nn.Conv2d(2, {n} + 1, 3)",
    "nn.LSTM({n} + 1, 2)",
    "list(torch.utils.data.DataLoader(range({n} + 1), 4, shuffle=True))",
    "list(torch.utils.data.DataLoader(range({n}), 4))",
    "[part.indices for part in torch.utils.data.random_split(range({n} + 2), [{n} + 1, 1])]",
]
SIZES = [0, 1, 3, 15, 16, 17, 32, 70]  # randn changes its method at 16


@pytest.mark.parametrize("draw", DRAWS)
def test_each_draw_at_every_size(same, draw):
    same(", ".join(f"{draw.format(n=size)}, torch.rand(1)" for size in SIZES))


@pytest.mark.parametrize("seed", [0, 1, 42, 1337, 2**32 + 5, 2**63, -1])
def test_draws_in_any_order(same, seed):
    choose = random.Random(seed).choice
    draws = ", ".join(choose(DRAWS).format(n=choose(SIZES)) for _ in range(30))
    same(f"torch.manual_seed({seed})\n{draws}")


def test_each_epoch_has_its_own_order(same):
    same("""
        loader = torch.utils.data.DataLoader(range(20), 8, shuffle=True)
        list(loader), torch.randn(3), list(loader)
    """)


def test_a_generator_leaves_the_global_stream_alone(same):
    same("""
        own = torch.Generator().manual_seed(7)
        loader = torch.utils.data.DataLoader(range(9), 4, shuffle=True, generator=own)
        torch.randn(3, generator=own), list(loader), torch.randn(3), torch.randn(3, generator=own)
    """)


def test_a_saved_state_replays_half_a_normal_pair(lib):
    lib.manual_seed(3)
    lib.randn(1)
    state = lib.get_rng_state()
    first = lib.randn(3).tolist()
    lib.set_rng_state(state)
    assert lib.randn(3).tolist() == first
