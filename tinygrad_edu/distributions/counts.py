"""Distributions of how often something happens."""

from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.values.generator import Generator, current_generator, using_generator
from tinygrad_edu.distributions.bernoulli import Coin
from tinygrad_edu.distributions.distribution import Distribution, broadcast_all
from tinygrad_edu.primitives import rejection
from tinygrad_edu.primitives.layers.activations import softplus


class Poisson(Distribution):
    """The number of events that come independently, `rate` of them on average."""

    _shown = ("rate",)

    def __init__(self, rate: Tensor | float, validate_args: bool | None = None) -> None:
        (self.rate,) = broadcast_all(rate)
        super().__init__(self.rate.shape, (), validate_args)
        self._require(self.rate >= 0, "rate cannot be negative")

    @property
    def mean(self) -> Tensor:
        return self.rate

    variance = mean

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self._draw(rejection.poisson, sample_shape, self.rate)

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        self._require((value >= 0) & (value % 1 == 0), "an outcome must be 0, 1, 2 and so on")
        return value.xlogy(self.rate) - self.rate - (value + 1).lgamma()


def poisson(input: Tensor, generator: Generator | None = None) -> Tensor:
    """A count for each rate in `input`."""
    with using_generator(current_generator(generator)):
        return Poisson(input).sample()


class Binomial(Coin):
    """The number of successes in `total_count` tries, each with probability `probs`."""

    _shown = ("total_count", "probs", "logits")

    def __init__(
        self,
        total_count: Tensor | int = 1,
        probs: Tensor | float | None = None,
        logits: Tensor | float | None = None,
        validate_args: bool | None = None,
    ) -> None:
        super().__init__(probs, logits, validate_args)
        name = "logits" if probs is None else "probs"
        vars(self)[name], tries = broadcast_all(vars(self)[name], total_count)
        self.total_count, self.batch_shape = tries.type_as(vars(self)[name]), tries.shape
        self._require((tries >= 0) & (tries % 1 == 0), "total_count must be 0, 1, 2 and so on")

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self._draw(rejection.binomial, sample_shape, self.total_count, self.probs)

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        misses = self.total_count - value
        is_count = (value >= 0) & (misses >= 0) & (value % 1 == 0)
        self._require(is_count, "an outcome must be a whole number from 0 to total_count")
        orders = (self.total_count + 1).lgamma() - (value + 1).lgamma() - (misses + 1).lgamma()
        return (
            orders - value * apply(softplus, -self.logits) - misses * apply(softplus, self.logits)
        )
