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
        "x(3), positive(3)",
        "0.5, positive(2)",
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
    forms("new_full", "ints(3, 2), (2,), 1.5", "x(2), [1, 2], 3, dtype=torch.int32"),
    forms("new_tensor", "x(2).double(), [1, 2]", "ints(3, 2), [[1.5]]"),
    forms("zeros_like clone", "x(2, 3).T, memory_format=torch.preserve_format"),
    forms("logspace", "-2, 1, 4", "0, 3, steps=4, base=2, dtype=torch.float64"),
    forms("randint_like", "x(2, 3), 10", "ints(3, 5), -3, 3", "x(4), high=3"),
    forms(
        "multinomial",
        "positive(9), 1",
        "positive(4, 9), 5",
        "positive(3, 5), 20, replacement=True",
        f"positive(5).double(), num_samples=1, replacement=True, {OWN_STREAM}",
        Raises(RuntimeError, "positive(3), 4"),
        Raises(RuntimeError, "x(9), 1"),
        Raises(RuntimeError, "torch.zeros(3), 1"),
        Raises(RuntimeError, "torch.tensor([1, np.nan]), 1"),
    ),
    {
        "Tensor.new_empty": ["a = ints(3, 2).new_empty(2, 3); a.shape, a.dtype"],
        "Tensor.bernoulli": ["between(0, 1, 9).detach().bernoulli(), torch.ones(9).bernoulli(0.3)"],
        "Tensor.bernoulli_": [
            "torch.empty(9).bernoulli_(), ints(2, 20).bernoulli_(0.2)",
            "torch.empty(4, 3).bernoulli_(between(0, 1, 3).detach())",
        ],
        "Tensor.random_": [
            "a = torch.empty(5); a.random_(7).clone(), a.random_(-3, to=9)",
            "torch.empty(5).random_(to=3)",
            "ints(2, 3).random_().tolist(), ints(2, 3).int().random_().tolist(), mask(9).random_()",
            "torch.empty(3).random_(), torch.empty(3).double().random_()",
        ],
        "Tensor.exponential_": [
            "torch.empty(3).exponential_(), torch.empty(20).double().exponential_(2)",
            Raises(RuntimeError, "torch.empty(3).exponential_(0)"),
        ],
        "Tensor.geometric_": ["torch.empty(9).geometric_(0.3)"],
        "Tensor.cauchy_": ["torch.empty(9).cauchy_(1, sigma=2)"],
    },
    {
        name: [
            f"out = torch.empty({shape}); torch.{name}({arguments}, out=out) is out, out"
            for shape in ["0", "2, 2"]
        ]
        for names, arguments in [
            ("add sub mul div matmul mm", "x(2, 2).detach(), x(2, 2).detach()"),
            ("cat stack", "[torch.ones(2), torch.zeros(2)]"),
            ("zeros ones rand randn arange", "3"),
        ]
        for name in names.split()
    },
    {
        "add": [
            Raises(RuntimeError, "torch.add(x(2), 1, out=torch.empty(2))"),
            Raises(RuntimeError, "torch.add(torch.ones(2), 1, out=ints(2, 2))"),
        ]
    },
    forms("range", "1, 4", "0, 1, 0.3", "5, 0, -2.5, dtype=torch.float64"),
    {"linspace": ["[str(torch.linspace(-1.3, 7, n).tolist()) for n in (0, 1, 2, 27, 100)]"]},
    forms("linspace", "4.3, -3, 9, dtype=torch.int32"),
)
