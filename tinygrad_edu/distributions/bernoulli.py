"""The distribution of a yes or a no."""

import math
from collections.abc import Sequence
from functools import cached_property

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.recording.grad_mode import enable_grad
from tinygrad_edu.distributions.chances import off_the_ends, which_given
from tinygrad_edu.distributions.distribution import Distribution, broadcast_all
from tinygrad_edu.operations.making.sampling import bernoulli
from tinygrad_edu.primitives.layers.losses import binary_cross_entropy_with_logits


class Coin(Distribution):
    """A distribution that one chance describes, given as `probs` or as `logits`."""

    _shown: tuple[str, ...] = ("probs", "logits")

    def __init__(
        self,
        probs: Tensor | float | None = None,
        logits: Tensor | float | None = None,
        validate_args: bool | None = None,
    ) -> None:
        name = which_given(probs, logits)
        (given,) = broadcast_all(logits if probs is None else probs)
        super().__init__(given.shape, (), validate_args)
        self._require_numbers(name, given)
        if probs is None:
            self.logits = given
        else:
            self.probs = given
            self._require((given >= 0) & (given <= 1), "probs must be between 0 and 1")

    @cached_property
    @enable_grad()
    def probs(self) -> Tensor:
        return self.logits.sigmoid()

    @cached_property
    @enable_grad()
    def logits(self) -> Tensor:
        probs = off_the_ends(self.probs)
        return probs.log() - (-probs).log1p()


class Bernoulli(Coin):
    """A coin that gives 1 with probability `probs`, and otherwise 0.

    >>> Bernoulli(tg.tensor([0.1, 0.9])).sample()
    tensor([0., 1.])
    """

    @property
    def mean(self) -> Tensor:
        return self.probs

    @property
    def variance(self) -> Tensor:
        return self.probs * (1 - self.probs)

    @property
    def mode(self) -> Tensor:
        return (self.probs > 0.5).type_as(self.probs).masked_fill(self.probs == 0.5, math.nan)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return bernoulli(self.probs.detach().expand(self._extended_shape(sample_shape)))

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        self._require((value == 0) | (value == 1), "an outcome must be 0 or 1")
        return -apply(binary_cross_entropy_with_logits, *broadcast_all(self.logits, value), "none")

    @composite
    def entropy(self) -> Tensor:
        return apply(binary_cross_entropy_with_logits, self.logits, self.probs, "none")
