"""The normal distribution, and what it shares with other curves that have one peak."""

import math
from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.distributions.distribution import Distribution, broadcast_all
from tinygrad_edu.operations.making.sampling import randn

LOG_TWO_PI = math.log(2 * math.pi)


class Bell(Distribution):
    """A curve with one peak, which is moved to `loc` and stretched by `scale`."""

    has_rsample = True
    _shown = ("loc", "scale")

    def __init__(
        self, loc: Tensor | float, scale: Tensor | float, validate_args: bool | None = None
    ) -> None:
        self.loc, self.scale = broadcast_all(loc, scale)
        super().__init__(self.loc.shape, (), validate_args)
        self._require_numbers("loc", self.loc)
        self._require(self.scale > 0, "scale must be above 0. Pass it through exp or softplus")

    @property
    def mean(self) -> Tensor:
        return self.loc

    mode = mean

    def _standardized(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        return (value - self.loc) / self.scale

    def _blank(self, sample_shape: Sequence[int]) -> Tensor:
        return self.loc.new_empty(self._extended_shape(sample_shape))


class Normal(Bell):
    """The bell curve with mean `loc` and standard deviation `scale`.

    >>> bell = Normal(0.0, 1.0)
    >>> bell.sample((2,)), bell.log_prob(tg.tensor(0.0))
    (tensor([ 1.5410, -0.2934]), tensor(-0.9189))
    """

    @property
    def stddev(self) -> Tensor:
        return self.scale

    @property
    def variance(self) -> Tensor:
        return self.scale**2

    @composite
    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        noise = randn(self._extended_shape(sample_shape), dtype=self.loc.dtype)
        return self.loc + noise * self.scale

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        return -((value - self.loc) ** 2) / (2 * self.variance) - self.scale.log() - LOG_TWO_PI / 2

    @composite
    def cdf(self, value: Tensor) -> Tensor:
        return (1 + (self._standardized(value) / math.sqrt(2)).erf()) / 2

    @composite
    def icdf(self, value: Tensor) -> Tensor:
        """The outcome that has this probability below it."""
        return self.loc + self.scale * (2 * value - 1).erfinv() * math.sqrt(2)

    @composite
    def entropy(self) -> Tensor:
        return (1 + LOG_TWO_PI) / 2 + self.scale.log()
