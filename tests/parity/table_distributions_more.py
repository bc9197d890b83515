"""The distributions of counts, waiting times and heavy tails, and mixtures."""

from tests.parity.table import Raises

_SET_UP = """
D = torch.distributions

def facts(d, names):
    printed, one, many = repr(d), d.sample(), d.sample((6, 5))
    found = [printed, tuple(d.batch_shape), tuple(d.event_shape), d.has_rsample, one, many]
    found += [d.log_prob(one), d.log_prob(many)]
    for name in names.split():
        member = getattr(d, name)
        found.append(member(many) if name == "cdf" else member() if callable(member) else member)
    return found, torch.rand(1)
"""
_ALL = "mean variance stddev entropy"


def _gives(*sources):
    return [_SET_UP + source for source in sources]


def _facts(names, *makes):
    return _gives(*(f"facts(D.{make}, '{names}')" for make in makes))


def _fails(*sources, error=ValueError):
    return [Raises(error, f"{_SET_UP}D.{source}") for source in sources]


_NORMAL = "Normal(x(3), positive(3))"
_KINDS = {
    "Beta": "Beta(positive(3), positive(2, 1))",
    "Binomial": "Binomial(5, between(0.1, 0.9, 3))",
    "ContinuousBernoulli": "ContinuousBernoulli(logits=x(3) + 3)",
    "Dirichlet": "Dirichlet(positive(2, 3))",
    "Exponential": "Exponential(positive(3))",
    "Gamma": "Gamma(positive(3), positive(2, 1))",
    "Gumbel": "Gumbel(x(3), positive(3))",
    "Laplace": "Laplace(x(3), positive(3))",
    "LogNormal": "LogNormal(x(3), positive(3))",
    "Poisson": "Poisson(positive(3))",
}
_PAIRS = [
    *((make, make) for name, make in _KINDS.items() if name not in ("Binomial", "Gumbel")),
    *((_KINDS[name], _NORMAL) for name in ["Beta", "Exponential", "Gamma", "Gumbel", "Laplace"]),
    ("Uniform(-positive(3), 1)", _NORMAL),
    (_KINDS["Gamma"], _KINDS["Exponential"]),
]

_TABLE = {
    "Normal": _gives("D.Normal(x(3), positive(3)).icdf(between(0.1, 0.9, 3))"),
    "OneHotCategorical": _gives("D.one_hot_categorical.OneHotCategorical(positive(3)).sample()"),
    "Exponential": [
        *_facts(f"{_ALL} rate rsample cdf", "Exponential(2)", _KINDS["Exponential"]),
        *_fails("Exponential(0)", "Exponential(1).log_prob(-positive(1))"),
    ],
    "Laplace": [
        *_facts(f"{_ALL} mode rsample cdf", "Laplace(0, 1)", _KINDS["Laplace"]),
        *_fails("Laplace(0, 0)"),
    ],
    "Gumbel": _facts(f"{_ALL} mode rsample cdf", "gumbel.Gumbel(0, 1)", _KINDS["Gumbel"]),
    "Gamma": [
        *_facts(_ALL, "Gamma(0.2, 1)", _KINDS["Gamma"], "Gamma(positive(9).double() * 40, 3)"),
        *_facts("rsample", "Gamma(3, positive(3))"),
        *_fails("Gamma(0, 1)", "Gamma(1, -1)", "Gamma(1, 1).log_prob(-positive(1))"),
    ],
    "Dirichlet": [
        *_facts(_ALL, _KINDS["Dirichlet"], "Dirichlet(torch.full((4,), 0.3))"),
        *_fails("Dirichlet(positive())", "Dirichlet(-positive(2))"),
        *_fails("Dirichlet(positive(2)).log_prob(torch.ones(2))"),
    ],
    "Beta": [
        *_facts(f"{_ALL} concentration0 concentration1", "beta.Beta(2, 5)", _KINDS["Beta"]),
        *_gives("D.Beta(0.01, 0.01).sample((50,))"),
        *_fails("Beta(0, 1)", "Beta(1, 1).log_prob(torch.tensor(2.0))"),
    ],
    "Poisson": [
        *_facts("mean variance", "Poisson(0)", "Poisson(positive(4).double() * 9)"),
        *_gives("D.Poisson(torch.tensor([0.1, 9.9, 10, 300, 1e6])).sample((200,))"),
        *_fails("Poisson(-1)", "Poisson(1).log_prob(torch.tensor(0.5))"),
    ],
    "Binomial": [
        *_facts("mean variance probs logits", "Binomial(10, 0.3)", _KINDS["Binomial"]),
        *_facts("total_count", "Binomial(ints(9, 2, 1), logits=x(3))"),
        *_gives("D.Binomial(ints(300, 20, 1), torch.linspace(0, 1, 11)).sample((5,))"),
        *_fails("Binomial(-1, 0.5)", "Binomial(2, 0.5).log_prob(torch.tensor(3.0))"),
    ],
    "ContinuousBernoulli": [
        *_facts(f"{_ALL} rsample", "ContinuousBernoulli(0.5)", _KINDS["ContinuousBernoulli"]),
        *_gives("D.ContinuousBernoulli(0.5 + x(3) / 1e7).log_prob(between(0, 1, 3))"),
        *_gives("D.ContinuousBernoulli(torch.tensor([0.0, 0.2, 1.0])).log_prob(between(0, 1, 3))"),
        *_fails("ContinuousBernoulli(0.5).log_prob(torch.tensor(2.0))"),
    ],
    "MixtureSameFamily": [
        *_facts(
            "mean variance",
            f"MixtureSameFamily(D.Categorical(positive(3)), D.{_NORMAL})",
            "MixtureSameFamily(D.Categorical(logits=x(2, 3)), "
            "D.Independent(D.Normal(x(2, 3, 4), 1), 1))",
        ),
        *_fails(f"MixtureSameFamily(D.Categorical(positive(2)), D.{_NORMAL})"),
    ],
    "LogNormal": [
        *_facts(f"{_ALL} loc scale rsample", "log_normal.LogNormal(0, 1)", _KINDS["LogNormal"]),
        *_fails("LogNormal(0, 1).log_prob(-positive(1))"),
    ],
    "kl_divergence": _gives(*(f"D.kl_divergence(D.{p}, D.{q})" for p, q in _PAIRS)),
}

TABLE = {f"distributions.{name}": snippets for name, snippets in _TABLE.items()}
TABLE["poisson"] = [
    "torch.poisson(positive(2, 3).detach() * 9), torch.rand(1)",
    "torch.poisson(torch.ones(5), torch.Generator().manual_seed(3)), torch.rand(1)",
]
