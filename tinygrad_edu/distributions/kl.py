"""The Kullback-Leibler divergence, for the pairs of distributions that have a formula for it."""

import math
from collections.abc import Callable
from itertools import product
from typing import Any

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.distributions.bernoulli import Bernoulli
from tinygrad_edu.distributions.categorical import Categorical
from tinygrad_edu.distributions.continuous_bernoulli import ContinuousBernoulli
from tinygrad_edu.distributions.counts import Poisson
from tinygrad_edu.distributions.distribution import Distribution
from tinygrad_edu.distributions.gamma import Beta, Dirichlet, Gamma
from tinygrad_edu.distributions.heavy_tails import Gumbel, Laplace, LogNormal
from tinygrad_edu.distributions.independent import Independent
from tinygrad_edu.distributions.multinomial import OneHotCategorical
from tinygrad_edu.distributions.multivariate_normal import MultivariateNormal
from tinygrad_edu.distributions.normal import Normal
from tinygrad_edu.distributions.uniform import Uniform
from tinygrad_edu.primitives.layers.activations import softplus

type Formula = Callable[[Any, Any], Tensor]

_FORMULAS: dict[tuple[type, type], Formula] = {}


@composite
def kl_divergence(p: Distribution, q: Distribution) -> Tensor:
    """The mean of ``log p(x) - log q(x)`` for x drawn from `p`: how far `q` is from it.

    >>> kl_divergence(Normal(1.0, 1.0), Normal(0.0, 1.0))
    tensor(0.5000)
    """
    for kinds in product(type(p).__mro__, type(q).__mro__):
        if kinds in _FORMULAS:
            return _FORMULAS[kinds](p, q)
    raise NotImplementedError(
        f"There is no formula for KL({type(p).__name__} ‖ {type(q).__name__}) here. Estimate it "
        "from samples, or add one with `register_kl`."
    )


def register_kl(type_p: type, type_q: type) -> Callable[[Formula], Formula]:
    """Declare the formula that `kl_divergence` uses for a pair of classes."""

    def register(formula: Formula) -> Formula:
        _FORMULAS[type_p, type_q] = formula
        return formula

    return register


@register_kl(Normal, Normal)
def _(p: Normal, q: Normal) -> Tensor:
    ratio = (p.scale / q.scale) ** 2
    return (ratio + ((p.loc - q.loc) / q.scale) ** 2 - 1 - ratio.log()) / 2


@register_kl(MultivariateNormal, MultivariateNormal)
def _(p: MultivariateNormal, q: MultivariateNormal) -> Tensor:
    if p.event_shape != q.event_shape:
        raise ValueError(f"Vectors of {p.event_shape[0]} and {q.event_shape[0]} do not compare.")
    spread, shift = q._squared_noise(p._root), q._squared_noise((p.loc - q.loc).unsqueeze(-1))
    return (spread + shift - p.event_shape[0]) / 2 + q._log_volume() - p._log_volume()


@register_kl(Uniform, Uniform)
def _(p: Uniform, q: Uniform) -> Tensor:
    return (q.entropy() - p.entropy()).masked_fill((p.low < q.low) | (p.high > q.high), math.inf)


def _term(p: Tensor, q: Tensor, log_ratio: Tensor) -> Tensor:
    """One outcome's share: none if `p` rules it out, and else infinite if `q` does."""
    finite = log_ratio.masked_fill((p == 0) | (q == 0), 0)
    return (p * finite).masked_fill((p > 0) & (q == 0), math.inf)


@register_kl(Bernoulli, Bernoulli)
def _(p: Bernoulli, q: Bernoulli) -> Tensor:
    ones = apply(softplus, -q.logits) - apply(softplus, -p.logits)
    zeros = apply(softplus, q.logits) - apply(softplus, p.logits)
    return _term(p.probs, q.probs, ones) + _term(1 - p.probs, 1 - q.probs, zeros)


@register_kl(Categorical, Categorical)
@register_kl(OneHotCategorical, OneHotCategorical)
def _(p: Categorical, q: Categorical) -> Tensor:
    return _term(p.probs, q.probs, p.logits - q.logits).sum(-1)


@register_kl(Independent, Independent)
def _(p: Independent, q: Independent) -> Tensor:
    if p.reinterpreted_batch_ndims != q.reinterpreted_batch_ndims:
        raise NotImplementedError("Both must count as many dimensions as one outcome.")
    return p._sum_over_outcome(kl_divergence(p.base_dist, q.base_dist))


@register_kl(LogNormal, LogNormal)
def _(p: LogNormal, q: LogNormal) -> Tensor:
    return kl_divergence(p.base_dist, q.base_dist)


@register_kl(ContinuousBernoulli, ContinuousBernoulli)
def _(p: Distribution, q: Distribution) -> Tensor:
    return -p.entropy() - q.log_prob(p.mean)  # since `q.log_prob` is a straight line


@register_kl(Uniform, Normal)
@register_kl(Laplace, Normal)
@register_kl(Gumbel, Normal)
@register_kl(Gamma, Normal)
@register_kl(Beta, Normal)
def _(p: Distribution, q: Normal) -> Tensor:
    return -p.entropy() - q.log_prob(p.mean) + p.variance / (2 * q.variance)


@register_kl(Laplace, Laplace)
def _(p: Laplace, q: Laplace) -> Tensor:
    gap = (p.loc - q.loc).abs()
    return (gap + p.scale * (-gap / p.scale).exp()) / q.scale + (q.scale / p.scale).log() - 1


@register_kl(Gamma, Gamma)
def _(p: Gamma, q: Gamma) -> Tensor:
    a, b, ratio = p.concentration, q.concentration, q.rate / p.rate
    return (a - b) * a.digamma() - a.lgamma() + b.lgamma() - b * ratio.log() + a * (ratio - 1)


@register_kl(Dirichlet, Dirichlet)
def _(p: Dirichlet, q: Dirichlet) -> Tensor:
    surplus = p.concentration - q.concentration
    return (surplus * p._mean_log()).sum(-1) + q._log_area() - p._log_area()


@register_kl(Beta, Beta)
def _(p: Beta, q: Beta) -> Tensor:
    return kl_divergence(p._shares, q._shares)


@register_kl(Poisson, Poisson)
def _(p: Poisson, q: Poisson) -> Tensor:
    return p.rate.xlogy(p.rate / q.rate) - p.rate + q.rate
