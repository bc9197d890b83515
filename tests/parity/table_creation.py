"""Making tensors, from data, from ranges and from the random stream."""

from tests.parity.forms import forms, merged
from tests.parity.table import Raises

SIZES = [
    "2, 3",
    "(2, 9), dtype=torch.float64, device='cpu'",
    "size=[3], requires_grad=True",
    "()",
    Raises(RuntimeError, "-1"),
    Raises(TypeError, "2.0"),
]
OWN_STREAM = "generator=torch.Generator().manual_seed(3)"

TABLE = merged(
    forms(
        "tensor as_tensor",
        "[[1, 2], [3, 4]]",
        "[1, 2.5]",
        "True",
        "[]",
        "range(3)",
        "np.arange(3.0)",
        "[np.ones(2), np.zeros(2)]",
        "[torch.tensor(1.0), torch.tensor(2.0)]",
        "[1.7], dtype=torch.int32",
        Raises(ValueError, "[[1, 2], [3]]"),
    ),
    forms("tensor", "x(2), requires_grad=True", Raises(RuntimeError, "[1], requires_grad=True")),
    forms("zeros ones rand randn", *SIZES),
    forms("new_zeros new_ones", "ints(3, 2), 2, 3", "x(2), (3,), dtype=torch.bool"),
    forms("full", "(2, 3), 7", "[2], 0.5", "(2,), True", "(2,), 1, dtype=torch.float64"),
    forms("zeros_like ones_like", "x(2, 3)", "ints(3, 2)", "x(2), dtype=torch.int64"),
    forms("full_like", "x(2, 3), 2", "ints(3, 2), 2.5"),
    forms("rand_like randn_like", "x(2, 3)", "x(20).double()", "ints(3, 2), dtype=torch.float32"),
    forms(
        "arange",
        "5",
        "1, 2, 0.3",
        "5, 0, -2",
        "0, 6, step=2, dtype=torch.float32, requires_grad=True",
        "torch.tensor(3)",
        Raises(RuntimeError, "0, 5, -1"),
    ),
    forms("linspace", "0, 1, 5", "-1, 1, steps=1", "0, 10, 4, dtype=torch.int64"),
    forms("eye", "3", "2, 3, dtype=torch.bool"),
    forms("rand randn", f"3, {OWN_STREAM}", Raises(RuntimeError, "3, dtype=torch.int64")),
    forms(
        "randint",
        "10, (5,)",
        "-3, 2**40, (2, 2)",
        f"low=1, high=4, size=(5,), dtype=torch.float32, {OWN_STREAM}",
        "high=4, size=(5,)",
        Raises(RuntimeError, "3, 3, (1,)"),
        Raises(TypeError, "0, 3, 4"),
    ),
    forms("randperm", "9", f"5, dtype=torch.int32, {OWN_STREAM}", "0"),
    forms(
        "normal",
        Raises(RuntimeError, "0, -1, (2,)"),
        "1, 2, (3, 7)",
        "x(3).detach(), positive(3).detach()",
        "mean=x(20).detach(), std=0.5",
    ),
    {
        "empty": ["a = torch.empty(2, 3, dtype=torch.int32); a.shape, a.dtype"],
        "empty_like": ["a = torch.empty_like(x(2, 3)); a.shape, a.dtype"],
        "from_numpy": [
            "a = np.zeros(3); t = torch.from_numpy(a); a[0] = 1; t[1] = 2; t, a",
            Raises(TypeError, "torch.from_numpy([1])"),
        ],
        "bernoulli": [
            "torch.bernoulli(between(0, 1, 20).detach())",
            Raises(RuntimeError, "torch.bernoulli(torch.tensor([1.5]))"),
        ],
        "Tensor.uniform_": [
            "torch.empty(5).uniform_(), torch.empty(2, 3).double().uniform_(-2, 3)",
            Raises(RuntimeError, "torch.empty(5).uniform_(1, 0)"),
        ],
        "Tensor.normal_": ["torch.empty(5).normal_(), torch.empty(4, 5).normal_(1, std=0.1)"],
        "manual_seed": ["torch.manual_seed(2**40 + 7); torch.rand(2)"],
        "seed": ["torch.seed() == torch.initial_seed()"],
        "initial_seed": ["torch.manual_seed(7); torch.initial_seed()"],
        "get_rng_state": ["torch.get_rng_state().dtype"],
        "set_rng_state": [
            "s = torch.get_rng_state(); torch.randn(3); torch.set_rng_state(s); torch.randn(3)"
        ],
        "Generator": [
            "g = torch.Generator(); g.initial_seed(), torch.rand(2, generator=g), torch.rand(2)"
        ],
        "default_generator": ["torch.default_generator.manual_seed(5); torch.rand(2)"],
    },
)
