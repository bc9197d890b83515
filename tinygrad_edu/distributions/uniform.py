"""The uniform distribution."""

from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.distributions.distribution import Distribution, broadcast_all
from tinygrad_edu.operations.making.sampling import rand


class Uniform(Distribution):
    """Every number from `low` up to, but not including, `high` is as likely as any other.

    >>> Uniform(0.0, 10.0).sample((2,))
    tensor([4.9626, 7.6822])
    """

    has_rsample = True
    _shown = ("low", "high")

    def __init__(
        self, low: Tensor | float, high: Tensor | float, validate_args: bool | None = None
    ) -> None:
        self.low, self.high = broadcast_all(low, high)
        super().__init__(self.low.shape, (), validate_args)
        self._require(self.low < self.high, "low must be below high")

    @property
    def mean(self) -> Tensor:
        return (self.low + self.high) / 2

    @property
    def variance(self) -> Tensor:
        return (self.high - self.low) ** 2 / 12

    @composite
    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        noise = rand(self._extended_shape(sample_shape), dtype=self.low.dtype)
        return self.low + noise * (self.high - self.low)

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        inside = (self.low <= value) & (self.high > value)
        return inside.type_as(self.low).log() - self.entropy()

    @composite
    def cdf(self, value: Tensor) -> Tensor:
        """The probability of an outcome below `value`."""
        self._check_outcome(value)
        return ((value - self.low) / (self.high - self.low)).clamp(0, 1)

    @composite
    def icdf(self, value: Tensor) -> Tensor:
        """The outcome that has this probability below it."""
        return self.low + value * (self.high - self.low)

    @composite
    def entropy(self) -> Tensor:
        return (self.high - self.low).log()

    def _check_outcome(self, value: Tensor) -> None:
        super()._check_outcome(value)
        self._require((self.low <= value) & (self.high >= value), "an outcome is out of range")
