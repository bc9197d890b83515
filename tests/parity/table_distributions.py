"""Distributions. Their samples must be PyTorch's too."""

from tests.parity.table import Raises

_SET_UP = """
D = torch.distributions
inf = float("inf")

def facts(d, names):
    shapes = tuple(d.batch_shape), tuple(d.event_shape)
    one, many = d.sample(), d.sample((4, 5))
    found = [repr(d), shapes, d.has_rsample, one, many, d.log_prob(one), d.log_prob(many)]
    found += [getattr(d, name) for name in names.split()]
    if not isinstance(d, D.Multinomial) or isinstance(d, D.OneHotCategorical):
        found += [d.entropy(), d.perplexity()]
    return found + ([d.rsample((2,))] if d.has_rsample else [])

def spread(*batch):
    root = x(*batch, 3, 3)
    return root @ root.mT + torch.eye(3)
"""


def _gives(*sources):
    return [_SET_UP + source for source in sources]


def _facts(names, *makes):
    return _gives(*(f"facts(D.{make}, 'mean variance stddev {names}')" for make in makes))


def _fails(error, *sources):
    return [Raises(error, source) for source in _gives(*sources)]


def _divergences(*makes):
    return _gives(*(f"D.kl_divergence(D.{make}, D.{make})" for make in makes))


_TABLE = {
    "Distribution": [
        *_gives("""
D.Distribution.set_default_validate_args(False)
try:
    unchecked = D.Normal(0.0, -1.0)
finally:
    D.Distribution.set_default_validate_args(True)
unchecked.scale, isinstance(unchecked, D.Distribution)
"""),
        *_fails(NotImplementedError, "D.Distribution().sample()", "D.Distribution().mean"),
    ],
    "Normal": [
        *_facts("loc scale mode", "Normal(1, 2)", "Normal(x(2, 3), positive(3))"),
        *_facts("", "Normal(x(2).double(), 0.5)"),
        *_gives("D.normal.Normal(x(3), 2).cdf(x(2, 1)), D.Normal(x(3), 2).log_prob(x(2, 1))"),
        *_gives("D.Normal(0, -1, validate_args=False).log_prob(1.0).isnan()"),
        *_fails(ValueError, "D.Normal(0, 0)", "D.Normal(inf - inf, 1)", "D.Normal([0], 1)"),
        *_fails(ValueError, "D.Normal(0, 1).log_prob(1.0)", "D.Normal(x(3), 1).log_prob(x(2))"),
        *_fails(RuntimeError, "D.Normal(x(2), positive(3))"),
    ],
    "Uniform": [
        *_facts("low high", "Uniform(-1, 1)", "Uniform(x(2, 3), 2 + positive(3))"),
        *_gives("d = D.Uniform(-2 - positive(3), 3); d.cdf(x(3)), d.icdf(between(0, 1, 3))"),
        *_gives("D.Uniform(0, 1, validate_args=False).log_prob(x(6))"),
        *_fails(ValueError, "D.Uniform(1, 1)", "D.Uniform(0, 1).log_prob(torch.tensor(2.0))"),
    ],
    "Bernoulli": [
        *_facts("probs logits mode", "Bernoulli(0.5)", "Bernoulli(between(0, 1, 2, 3))"),
        *_facts("probs logits", "Bernoulli(logits=x(3))", "Bernoulli(torch.tensor([0.0, 1.0]))"),
        *_fails(ValueError, "D.Bernoulli()", "D.Bernoulli(0.5, 0.5)", "D.Bernoulli(1.5)"),
        *_fails(ValueError, "D.Bernoulli(0.5).log_prob(torch.tensor(0.5))"),
        *_fails(NotImplementedError, "D.Bernoulli(0.5).rsample()"),
    ],
    "Categorical": [
        *_facts("probs logits mode", "Categorical(positive(4))", "Categorical(logits=x(2, 3, 4))"),
        *_facts("probs", "Categorical(logits=x(3) + torch.tensor([0, -inf, 0]))"),
        *_facts("logits", "Categorical(torch.tensor([0, 1, 3]))"),
        *_gives("D.Categorical(positive(2, 3)).log_prob(torch.tensor([[2.0], [0.0], [1.0]]))"),
        *_gives(
            "d = D.categorical.Categorical(logits=x(3)); torch.no_grad()(d.sample)(); d.entropy()"
        ),
        *_fails(ValueError, "D.Categorical(x(5))", "D.Categorical(torch.zeros(2))"),
        *_fails(ValueError, "D.Categorical(positive())", "D.Categorical(logits=x(2) - inf)"),
        *_fails(ValueError, "D.Categorical(positive(3)).log_prob(torch.tensor(3))"),
    ],
    "OneHotCategorical": [
        *_facts("probs logits", "OneHotCategorical(positive(4))"),
        *_facts("", "OneHotCategorical(logits=x(2, 3))"),
        *_fails(ValueError, "D.OneHotCategorical(positive(2)).log_prob(torch.ones(2))"),
    ],
    "Multinomial": [
        *_facts("probs logits", "Multinomial(10, positive(4))", "Multinomial(3, logits=x(2, 3))"),
        *_facts("", "Multinomial(logits=torch.tensor([0, -inf, 0]))"),
        *_fails(ValueError, "D.Multinomial(1, positive(2)).log_prob(torch.ones(2))"),
    ],
    "MultivariateNormal": [
        *_facts(
            "loc mode scale_tril covariance_matrix precision_matrix",
            "MultivariateNormal(x(3), spread())",
            "MultivariateNormal(x(2, 3), precision_matrix=spread())",
            "MultivariateNormal(x(3), scale_tril=positive(2, 3, 3).tril())",
        ),
        *_fails(
            ValueError,
            "D.MultivariateNormal(x(3))",
            "D.MultivariateNormal(x(3), -torch.eye(3))",
            "D.MultivariateNormal(x(3), spread().tril())",
            "D.MultivariateNormal(x(3), scale_tril=spread())",
            "D.MultivariateNormal(x(3), spread()).log_prob(x(1))",
        ),
    ],
    "Independent": [
        *_facts("", "Independent(D.Normal(x(2, 3), 1), 1)", "Independent(D.Normal(x(3), 1), 0)"),
        *_facts("", "Independent(D.Bernoulli(logits=x(2, 3)), 2)"),
        *_fails(ValueError, "D.Independent(D.Normal(0, 1), 1)"),
    ],
    "kl_divergence": [
        *_divergences(
            "Normal(x(2, 3), positive(3))",
            "Uniform(-positive(9), positive(9))",
            "Bernoulli(logits=x(3))",
            "Bernoulli(ints(3, 12) / 2)",
            "Categorical(logits=x(2, 3))",
            "Categorical(ints(2, 9, 3) + torch.eye(3)[0])",
            "OneHotCategorical(positive(3))",
            "MultivariateNormal(x(2, 3), spread())",
            "Independent(D.Normal(x(2, 3), positive(3)), 1)",
        ),
        *_fails(NotImplementedError, "D.kl.kl_divergence(D.Normal(0, 1), D.Bernoulli(0.5))"),
    ],
    "register_kl": _gives("""
class Own(D.Normal):
    pass
before = D.kl_divergence(Own(1, 1), Own(0, 2))
D.register_kl(Own, D.Normal)(lambda p, q: p.loc + q.scale)
before, D.kl_divergence(Own(1, 1), Own(0, 2))
"""),
}

TABLE = {f"distributions.{name}": snippets for name, snippets in _TABLE.items()}
