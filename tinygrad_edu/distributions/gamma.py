"""Distributions of waiting times, and of the shares that waiting times make of their sum."""

from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.distributions.distribution import Distribution, broadcast_all
from tinygrad_edu.operations.arranging.joining import stack
from tinygrad_edu.operations.type_info import finfo
from tinygrad_edu.primitives import rejection


class Gamma(Distribution):
    """The time until `concentration` events have come, at `rate` of them in a unit of time."""

    has_rsample = True
    _shown: tuple[str, ...] = ("concentration", "rate")

    def __init__(
        self, concentration: Tensor | float, rate: Tensor | float, validate_args: bool | None = None
    ) -> None:
        self.concentration, self.rate = broadcast_all(concentration, rate)
        super().__init__(self.rate.shape, (), validate_args)
        self._require((self.concentration > 0) & (self.rate > 0), "each parameter must be above 0")

    @property
    def mean(self) -> Tensor:
        return self.concentration / self.rate

    @property
    def variance(self) -> Tensor:
        return self.concentration / self.rate**2

    @composite
    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        a = self.concentration.double().clone()  # under `no_grad`, a clone needs no slope
        draws = self._draw(rejection.gamma, sample_shape, a).clamp(min=finfo(a.dtype).tiny)
        if a.requires_grad:  # this adds 0, with the slope that the draw has
            draws = draws + (a - a.detach()) * _slope_of_draw(draws, a.detach())
        return (draws / self.rate).type_as(self.rate).clamp(min=finfo(self.rate.dtype).tiny)

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        self._require(value >= 0, "an outcome cannot be negative")
        a, rate = self.concentration, self.rate
        return a * rate.log() + (a - 1).xlogy(value) - rate * value - a.lgamma()

    @composite
    def entropy(self) -> Tensor:
        a = self.concentration
        return a - self.rate.log() + a.lgamma() + (1 - a) * a.digamma()


class Exponential(Gamma):
    """The time until the next event, if `rate` of them come in a unit of time."""

    _shown = ("rate",)

    def __init__(self, rate: Tensor | float, validate_args: bool | None = None) -> None:
        super().__init__(1.0, rate, validate_args)

    @composite
    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.rate.new_empty(self._extended_shape(sample_shape)).exponential_() / self.rate

    def cdf(self, value: Tensor) -> Tensor:
        return -(-self.rate * value).expm1()


def _slope_of_draw(x: Tensor, a: Tensor) -> Tensor:
    """How x must move with the concentration a, to keep the same probability below it.

    That is −(∂cdf/∂a) / density, where cdf / density = Σ xⁿ⁺¹ / (a (a + 1) … (a + n)).
    """
    is_large = a > 1e4  # the series would be long, and its limit is as good
    term, gap = (x / a).masked_fill(is_large, 0), (a + 1).digamma() - x.log()
    slope = (x / a).sqrt().where(is_large, term * gap)
    while (term > 1e-12 * slope.abs()).any():
        a = a + 1
        term, gap = term * x / a, gap + 1 / a
        slope = slope + term * gap
    return slope


class Dirichlet(Distribution):
    """Shares that sum to 1. A greater `concentration` keeps them closer to its own proportions."""

    has_rsample = True
    _shown = ("concentration",)

    def __init__(self, concentration: Tensor, validate_args: bool | None = None) -> None:
        (self.concentration,) = broadcast_all(concentration)
        if concentration.ndim == 0:
            raise ValueError("concentration needs a dimension, with a number for each share.")
        super().__init__(concentration.shape[:-1], concentration.shape[-1:], validate_args)
        self._require(concentration > 0, "concentration must be above 0")

    @property
    def mean(self) -> Tensor:
        return self.concentration / self.concentration.sum(-1, keepdim=True)

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.mean) / (self.concentration.sum(-1, keepdim=True) + 1)

    @composite
    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        times = Gamma(self.concentration.double(), 1, False).rsample(sample_shape)
        shares = (times / times.sum(-1, keepdim=True)).type_as(self.concentration)
        return shares.clamp(finfo(shares.dtype).tiny, 1 - finfo(shares.dtype).eps / 2)

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        are_shares = (value >= 0).all(-1) & ((value.sum(-1) - 1).abs() < 1e-6)
        self._require(are_shares, "an outcome must be shares from 0 to 1 that sum to 1")
        return (self.concentration - 1).xlogy(value).sum(-1) - self._log_area()

    @composite
    def entropy(self) -> Tensor:
        return self._log_area() - ((self.concentration - 1) * self._mean_log()).sum(-1)

    def _log_area(self) -> Tensor:
        return self.concentration.lgamma().sum(-1) - self.concentration.sum(-1).lgamma()

    def _mean_log(self) -> Tensor:
        return self.concentration.digamma() - self.concentration.sum(-1, keepdim=True).digamma()


class Beta(Distribution):
    """A number from 0 to 1: the first of the two shares of a `Dirichlet`."""

    has_rsample = True

    def __init__(
        self,
        concentration1: Tensor | float,
        concentration0: Tensor | float,
        validate_args: bool | None = None,
    ) -> None:
        both = broadcast_all(concentration1, concentration0)
        self.concentration1, self.concentration0 = both
        super().__init__(both[0].shape, (), validate_args)
        self._require((both[0] > 0) & (both[1] > 0), "both concentrations must be above 0")
        self._shares = Dirichlet(stack(both, -1), validate_args=False)

    @property
    def mean(self) -> Tensor:
        return self._shares.mean[..., 0]

    @property
    def variance(self) -> Tensor:
        return self._shares.variance[..., 0]

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self._shares.rsample(sample_shape)[..., 0]

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        self._require((value >= 0) & (value <= 1), "an outcome must be between 0 and 1")
        return self._shares.log_prob(stack([value, 1 - value], -1))

    def entropy(self) -> Tensor:
        return self._shares.entropy()
