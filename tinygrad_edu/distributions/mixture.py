"""A distribution that first chooses which of several others to draw from."""

from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.distributions.categorical import Categorical
from tinygrad_edu.distributions.distribution import Distribution


class MixtureSameFamily(Distribution):
    """The components lie along the last batch dimension, and a `Categorical` weighs them."""

    def __init__(
        self,
        mixture_distribution: Categorical,
        component_distribution: Distribution,
        validate_args: bool | None = None,
    ) -> None:
        weights, parts = mixture_distribution, component_distribution
        is_choice = isinstance(weights, Categorical)
        if not is_choice or parts.batch_shape[-1:] != weights.logits.shape[-1:]:
            raise ValueError(
                f"A mixture needs a Categorical with a class for each component, but got {weights} "
                f"for a batch of shape {list(parts.batch_shape)}. For vectors, use `Independent`."
            )
        self.mixture_distribution, self.component_distribution = weights, parts
        super().__init__(parts.batch_shape[:-1], parts.event_shape, validate_args)
        self._dim = -1 - len(self.event_shape)  # where the components lie

    @property
    def mean(self) -> Tensor:
        return self._average(self.component_distribution.mean)

    @property
    def variance(self) -> Tensor:
        parts = self.component_distribution
        return self._average(parts.variance + (parts.mean - self.mean.unsqueeze(self._dim)) ** 2)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        weights = self.mixture_distribution.probs.detach().expand(*self.batch_shape, -1)
        chosen = Categorical(weights).sample(sample_shape)[(..., *[None] * -self._dim)]
        draws = self.component_distribution.sample(sample_shape)
        return draws.take_along_dim(chosen, self._dim).squeeze(self._dim)

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        each = self.component_distribution.log_prob(value.unsqueeze(self._dim))
        return (each + self.mixture_distribution.logits.log_softmax(-1)).logsumexp(-1)

    def _average(self, values: Tensor) -> Tensor:
        weights = self.mixture_distribution.probs[(..., *[None] * len(self.event_shape))]
        return (weights * values).sum(self._dim)

    def __repr__(self) -> str:
        parts = f"{self.mixture_distribution},\n  {self.component_distribution}"
        return f"MixtureSameFamily(\n  {parts})"
