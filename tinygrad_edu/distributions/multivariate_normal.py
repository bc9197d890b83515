"""The normal distribution of a vector whose elements vary together."""

from collections.abc import Sequence

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.provenance import composite
from tinygrad_edu.distributions.distribution import Distribution
from tinygrad_edu.distributions.normal import LOG_TWO_PI
from tinygrad_edu.linalg import LinAlgError, cholesky, inv, solve_triangular
from tinygrad_edu.operations.arranging.reshaping import broadcast_shapes
from tinygrad_edu.operations.making.sampling import randn


class MultivariateNormal(Distribution):
    """``loc + L @ noise``, where the noise is standard normal and L @ Lᵀ is the covariance.

    Give one of the covariance, its inverse (the precision), and the lower triangle L.

    >>> MultivariateNormal(tg.zeros(2), tg.eye(2)).log_prob(tg.zeros(2))
    tensor(-1.8379)
    """

    has_rsample = True

    def __init__(
        self,
        loc: Tensor,
        covariance_matrix: Tensor | None = None,
        precision_matrix: Tensor | None = None,
        scale_tril: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        forms = dict(
            covariance_matrix=covariance_matrix,
            precision_matrix=precision_matrix,
            scale_tril=scale_tril,
        )
        given = [(name, matrix) for name, matrix in forms.items() if matrix is not None]
        if len(given) != 1:
            raise ValueError(f"Give exactly one of {', '.join(forms)}.")
        ((name, matrix),) = given
        if loc.ndim == 0 or matrix.shape[-2:] != loc.shape[-1:] * 2:
            raise ValueError(
                f"loc must have shape [..., n] and {name} [..., n, n], but they have "
                f"{list(loc.shape)} and {list(matrix.shape)}."
            )
        batch = broadcast_shapes(loc.shape[:-1], matrix.shape[:-2])
        super().__init__(batch, loc.shape[-1:], validate_args)
        self.loc, self._given_as = loc.expand(self._extended_shape()), name
        self._require_numbers("loc", loc)
        if scale_tril is None:
            self._require(matrix.isclose(matrix.mT, atol=1e-6), f"{name} must be symmetric")
            try:
                self._root = cholesky(matrix if precision_matrix is None else inv(matrix))
            except LinAlgError:
                raise ValueError(
                    f"{name} must be positive definite. Add a small multiple of the identity."
                ) from None
        else:
            self._require(matrix == matrix.tril(), "scale_tril must be 0 above its diagonal")
            self._root = matrix
            self._require(_diagonal(matrix) > 0, "scale_tril must be above 0 on its diagonal")

    @property
    def mean(self) -> Tensor:
        return self.loc

    mode = mean

    @property
    def scale_tril(self) -> Tensor:
        return self._root.expand(self._extended_shape() + self.event_shape)

    @property
    def covariance_matrix(self) -> Tensor:
        return self.scale_tril @ self.scale_tril.mT

    @property
    def precision_matrix(self) -> Tensor:
        return inv(self.covariance_matrix)

    @property
    def variance(self) -> Tensor:
        return self.scale_tril.square().sum(-1)

    @composite
    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        noise = randn(self._extended_shape(sample_shape), dtype=self.loc.dtype)
        return self.loc + (self._root @ noise.unsqueeze(-1)).squeeze(-1)

    @composite
    def log_prob(self, value: Tensor) -> Tensor:
        self._check_outcome(value)
        distance = self._squared_noise((value - self.loc).unsqueeze(-1))
        return -(distance + self.event_shape[0] * LOG_TWO_PI) / 2 - self._log_volume()

    @composite
    def entropy(self) -> Tensor:
        each = self.event_shape[0] * (1 + LOG_TWO_PI) / 2 + self._log_volume()
        return each.expand(self.batch_shape)

    def __repr__(self) -> str:
        matrix = f"{self._given_as}: {self.scale_tril.shape}"
        return f"MultivariateNormal(loc: {self.loc.shape}, {matrix})"

    def _squared_noise(self, columns: Tensor) -> Tensor:
        """The sum of squares of the noise that L would turn into these columns."""
        return solve_triangular(self._root, columns, upper=False).square().sum((-2, -1))

    def _log_volume(self) -> Tensor:
        """The log of the factor by which L stretches volumes."""
        return _diagonal(self._root).log().sum(-1)


def _diagonal(matrix: Tensor) -> Tensor:
    return matrix.diagonal(0, -2, -1)
