"""Curves with one peak, whose outliers are more likely than the normal distribution's."""

import math
from collections.abc import Sequence

from numpy import euler_gamma

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.distributions.distribution import Distribution
from tinygrad_edu.distributions.normal import Bell, Normal
from tinygrad_edu.operations.type_info import finfo


class Laplace(Bell):
    """The density ``exp(−|x − loc| / scale) / (2 · scale)``, which lies behind the L1 loss."""

    @property
    def variance(self) -> Tensor:
        return 2 * self.scale**2

    @composite
    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        noise = self._blank(sample_shape).uniform_(finfo(self.loc.dtype).eps - 1, 1)
        return self.loc - self.scale * noise.sign() * (-noise.abs()).log1p()

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        return -self._standardized(value).abs() - (2 * self.scale).log()

    def cdf(self, value: Tensor) -> Tensor:
        z = self._standardized(value)
        return (1 - z.sign() * (-z.abs()).expm1()) / 2

    def entropy(self) -> Tensor:
        return 1 + (2 * self.scale).log()


class Gumbel(Bell):
    """The greatest of many draws. Added to logits, its noise makes `argmax` draw a class."""

    @property
    def mean(self) -> Tensor:
        return self.loc + euler_gamma * self.scale

    @property
    def variance(self) -> Tensor:
        return (math.pi * self.scale) ** 2 / 6

    @composite
    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        limits = finfo(self.loc.dtype)
        share = limits.tiny + self._blank(sample_shape).uniform_() * (1 - limits.eps)
        return self.loc - self.scale * (-share.log()).log()

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        z = self._standardized(value)
        return -z - (-z).exp() - self.scale.log()

    def cdf(self, value: Tensor) -> Tensor:
        return (-(-self._standardized(value)).exp()).exp()

    def entropy(self) -> Tensor:
        return 1 + euler_gamma + self.scale.log()


class LogNormal(Distribution):
    """A positive number whose logarithm is normal, with mean `loc` and deviation `scale`."""

    has_rsample = True

    def __init__(
        self, loc: Tensor | float, scale: Tensor | float, validate_args: bool | None = None
    ) -> None:
        self.base_dist = Normal(loc, scale, validate_args)
        self.loc, self.scale = self.base_dist.loc, self.base_dist.scale
        super().__init__(self.loc.shape, (), validate_args)

    @property
    def mean(self) -> Tensor:
        return (self.loc + self.scale**2 / 2).exp()

    @property
    def variance(self) -> Tensor:
        return (self.scale**2).expm1() * self.mean**2

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.base_dist.rsample(sample_shape).exp()

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        self._require(value > 0, "an outcome must be above 0")
        return self.base_dist.log_prob(value.log()) - value.log()

    def entropy(self) -> Tensor:
        return self.base_dist.entropy() + self.loc
