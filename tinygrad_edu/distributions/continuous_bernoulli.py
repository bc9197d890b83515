"""The distribution that a VAE needs for grey pixels, where a Bernoulli is for black and white."""

from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.distributions.bernoulli import Coin
from tinygrad_edu.operations.making.sampling import rand


class ContinuousBernoulli(Coin):
    """A number x from 0 to 1, with a density in proportion to ``exp(logits · x)``.

    PyTorch changes to a series for `probs` within `lims`. Here float64 makes that needless.
    """

    has_rsample = True

    def __init__(
        self,
        probs: Tensor | float | None = None,
        logits: Tensor | float | None = None,
        lims: tuple[float, float] = (0.499, 0.501),
        validate_args: bool | None = None,
    ) -> None:
        super().__init__(probs, logits, validate_args)

    @property
    def _slope(self) -> Tensor:
        """The logits, kept from 0, where each formula below would be 0 / 0."""
        return self.logits.double() + 2e-5 * (self.logits.abs() < 1e-5)

    @property
    def mean(self) -> Tensor:
        return (-1 / (-self._slope).expm1() - 1 / self._slope).type_as(self.logits)

    @property
    def variance(self) -> Tensor:
        return (self._slope**-2 - (2 * (self._slope / 2).sinh()) ** -2).type_as(self.logits)

    @composite
    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        share = rand(self._extended_shape(sample_shape), dtype=self.logits.dtype)
        return ((share * self._slope.expm1()).log1p() / self._slope).type_as(share)

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        self._require((value >= 0) & (value <= 1), "an outcome must be between 0 and 1")
        steepness = self._slope.abs()
        log_area = steepness / 2 + (-(-steepness).expm1() / steepness).log()
        return self.logits * (value - 0.5) - log_area.type_as(self.logits)

    def entropy(self) -> Tensor:
        return -self.log_prob(self.mean)  # since `log_prob` is a straight line
