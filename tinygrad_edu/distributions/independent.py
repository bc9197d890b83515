"""Several distributions taken together as one."""

from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.distributions.distribution import Distribution


class Independent(Distribution):
    """Count the last dimensions of a batch as one outcome, so that `log_prob` sums over them.

    >>> pixels = tg.distributions.Normal(tg.zeros(5, 3), 1.0)
    >>> Independent(pixels, 1).log_prob(tg.zeros(5, 3)).shape
    torch.Size([5])
    """

    def __init__(
        self,
        base_distribution: Distribution,
        reinterpreted_batch_ndims: int,
        validate_args: bool | None = None,
    ) -> None:
        batch = base_distribution.batch_shape
        kept = len(batch) - reinterpreted_batch_ndims
        if kept < 0:
            raise ValueError(
                f"A batch of shape {list(batch)} has no {reinterpreted_batch_ndims} dimensions."
            )
        self.base_dist, self.has_rsample = base_distribution, base_distribution.has_rsample
        self.reinterpreted_batch_ndims = reinterpreted_batch_ndims
        super().__init__(batch[:kept], batch[kept:] + base_distribution.event_shape, validate_args)

    @property
    def mean(self) -> Tensor:
        return self.base_dist.mean

    @property
    def variance(self) -> Tensor:
        return self.base_dist.variance

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.base_dist.sample(sample_shape)

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.base_dist.rsample(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        return self._sum_over_outcome(self.base_dist.log_prob(value))

    def entropy(self) -> Tensor:
        return self._sum_over_outcome(self.base_dist.entropy())

    def _sum_over_outcome(self, terms: Tensor) -> Tensor:
        count = self.reinterpreted_batch_ndims
        return terms.sum(tuple(range(-count, 0))) if count else terms

    def __repr__(self) -> str:
        return f"Independent({self.base_dist}, {self.reinterpreted_batch_ndims})"
