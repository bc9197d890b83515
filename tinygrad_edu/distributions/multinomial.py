"""Distributions of how often each class is chosen."""

from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.distributions.categorical import Categorical
from tinygrad_edu.distributions.distribution import Distribution, broadcast_all


class Multinomial(Distribution):
    """How often each class comes up in `total_count` choices.

    >>> Multinomial(100, tg.ones(4)).sample().sum()
    tensor(100.)
    """

    def __init__(
        self,
        total_count: int = 1,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        if not isinstance(total_count, int):
            raise NotImplementedError("total_count must be one whole number for the whole batch.")
        self.total_count = total_count
        self._choice = choice = Categorical(probs, logits, validate_args)
        super().__init__(choice.batch_shape, (choice._classes,), validate_args)

    @property
    def probs(self) -> Tensor:
        return self._choice.probs

    @property
    def logits(self) -> Tensor:
        return self._choice.logits

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        choices = self._choice.sample((self.total_count, *sample_shape)).movedim(0, -1)
        counts = self.probs.new_zeros(self._extended_shape(sample_shape))
        return counts.scatter_add(-1, choices, counts.new_ones(choices.shape))

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        total = value.sum(-1)
        self._require(value >= 0, "a count cannot be negative")
        self._require(total <= self.total_count, f"the counts add up to over {self.total_count}")
        orders = (total + 1).lgamma() - (value + 1).lgamma().sum(-1)
        logits, value = broadcast_all(self.logits, value)
        return orders + (value * logits.masked_fill(value == 0, 0)).sum(-1)


class OneHotCategorical(Multinomial):
    """`Categorical`, with each outcome as a row of zeros that has a 1 at the chosen class."""

    def __init__(
        self,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        super().__init__(1, probs, logits, validate_args)

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        is_one_hot = ((value == 0) | (value == 1)).all(-1) & (value.sum(-1) == 1)
        self._require(is_one_hot, "an outcome must be zeros with a single 1")
        return self._choice.log_prob(value.argmax(-1))

    def entropy(self) -> Tensor:
        return self._choice.entropy()
