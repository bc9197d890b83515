"""The distribution of one choice among classes."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.core.recording.grad_mode import enable_grad
from tinygrad_edu.distributions.chances import off_the_ends, which_given
from tinygrad_edu.distributions.distribution import Distribution
from tinygrad_edu.operations.arranging.reshaping import broadcast_shapes
from tinygrad_edu.operations.making.creation import full
from tinygrad_edu.operations.support.precision import as_floating


class Categorical(Distribution):
    """A choice of one class, by its number along the last dimension. `probs` need not sum to 1.

    >>> policy = Categorical(tg.tensor([0.2, 0.8]))
    >>> action = policy.sample()
    >>> action, policy.log_prob(action)
    (tensor(1), tensor(-0.2231))
    """

    _shown = ("probs", "logits")

    def __init__(
        self,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        name = which_given(probs, logits)
        given = logits if probs is None else probs
        require_tensor(given, "Categorical")
        assert given is not None
        if given.ndim == 0:
            raise ValueError(f"{name} needs a dimension, with a number for each class.")
        super().__init__(given.shape[:-1], (), validate_args)
        self._classes = given.shape[-1]
        self._require_numbers(name, given)
        if probs is None:
            self.logits = as_floating(given, "Categorical").log_softmax(-1)
            self._require(self.logits <= 0, "a row of logits holds inf, or nothing but -inf")
        else:
            self.probs = given / given.sum(-1, keepdim=True)
            self._require(
                self.probs >= 0, "probs cannot be negative or all 0. Scores go in `logits=`"
            )

    @cached_property
    @enable_grad()
    def probs(self) -> Tensor:
        return self.logits.softmax(-1)

    @cached_property
    @enable_grad()
    def logits(self) -> Tensor:
        return off_the_ends(self.probs).log()

    @property
    def mean(self) -> Tensor:
        """NaN: the numbers of the classes are only names."""
        return full(self.batch_shape, math.nan, dtype=self.probs.dtype)

    variance = mean

    @property
    def mode(self) -> Tensor:
        return self.probs.argmax(-1)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        rows = self.probs.detach().reshape(-1, self._classes)
        draws = rows.multinomial(math.prod(sample_shape), replacement=True)
        return draws.T.reshape(self._extended_shape(sample_shape))

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        is_class = (value % 1 == 0) & (value >= 0) & (value < self._classes)
        self._require(is_class, f"an outcome must be a whole number from 0 to {self._classes - 1}")
        shape = broadcast_shapes(value.shape, self.batch_shape)
        logits = self.logits.expand(*shape, self._classes)
        return logits.gather(-1, value.long().expand(shape).unsqueeze(-1)).squeeze(-1)

    @composite
    def entropy(self) -> Tensor:
        lowest = float(np.finfo(self.logits._array.dtype).min)  # or a masked class gives 0 · −∞
        return -(self.probs * self.logits.clamp(min=lowest)).sum(-1)
