"""Special functions, sorting, strided views and matrix factorisations."""

import numpy as np

import tinygrad_edu as tg
from tests.primitives.cases import case
from tests.primitives.cases_core import along_one_axis, named
from tinygrad_edu.primitives import creation, linear_algebra, sorting, special, strides
from tinygrad_edu.primitives.layers import activations

for name in ["round", "expm1", "erfc"]:
    case(getattr(special, name), lambda d: [d.floats()], named(name))
case(special.erfinv, lambda d: [d.floats(low=-0.9, high=0.9)], named("erfinv"))
case(special.atan2, lambda d: d.pair(), named("atan2"))
case(
    special.log_base,
    lambda d: [d.positive(), d.one_of(2, 10)],
    lambda torch, x, base: getattr(torch, f"log{base}")(x),
)


def between_poles(d):
    return np.array(d.floats(low=0.2, high=0.8) + d.number(-3, 20))


case(special.lgamma, lambda d: [between_poles(d)], named("lgamma"))
# PyTorch's polygamma(1, x) has only eight digits, so the parity table checks orders 0 and 1.
case(
    special.polygamma,
    lambda d: [between_poles(d), d.number(2, 3)],
    lambda torch, x, n: torch.polygamma(n, x),
)


def with_ties(d):
    x, axis = along_one_axis(d)
    return [x.round(), axis, d.one_of(False, True)]


def to_search(d):
    batch = d.shape(max_dims=2)
    return [np.sort(d.integers((*batch, 4), 5)), d.integers((*batch, 3), 5), d.one_of(False, True)]


def square(d):
    size = d.number(1, 3)
    return d.floats((*d.shape(max_dims=1), size, size))


case(
    sorting.argsort,
    with_ties,
    lambda torch, x, axis, descending: x.argsort(dim=axis, descending=descending, stable=True),
)
case(
    sorting.searchsorted,
    to_search,
    lambda torch, rows, values, right: torch.searchsorted(rows, values, right=right),
)
case(strides.diagonal, lambda d: [square(d)], lambda torch, x: x.diagonal(0, -2, -1))
case(
    strides.sliding,
    lambda d: [d.floats((*d.shape(max_dims=1), 5)), d.number(1, 3), d.number(1, 3)],
    lambda torch, x, size, step: x.unfold(-1, size, step),
)
case(
    creation.words,
    lambda d: [d.shape(), 64, 2**63, tg.Generator().manual_seed(0)],
    lambda torch, shape, *_: torch.empty(shape, dtype=torch.int64).random_(
        generator=torch.Generator().manual_seed(0)
    ),
)


def well_spread(d, rows=None, columns=None):
    """A matrix whose singular values are far from 0 and from each other."""
    rows, columns = rows or d.number(1, 3), columns or d.number(1, 3)
    noise = d.floats((*d.shape(max_dims=1), rows, columns), -0.3, 0.3)
    return noise + np.eye(rows, columns) * (2 + 2 * np.arange(columns))


def invertible(d):
    size = d.number(1, 3)
    return well_spread(d, size, size)


def to_solve(d):
    a = invertible(d)
    return [a, d.floats((a.shape[-1], 4))]


def tall(d):
    return [well_spread(d, 3)]


def signs_of_numpy(torch, vectors, numpys):
    """Either sign makes an eigenvector or a singular vector. Take the one that NumPy chose."""
    return (vectors.detach() * torch.tensor(numpys)).sum(-2, keepdim=True).sign()


def eigh(torch, x):
    symmetric = (x + x.mT) / 2
    values, vectors = torch.linalg.eigh(symmetric)
    signs = signs_of_numpy(torch, vectors, np.linalg.eigh(symmetric.detach().numpy())[1])
    return torch.cat([values[..., None, :], vectors * signs], -2)


def svd(torch, x):
    u, s, vh = torch.linalg.svd(x, full_matrices=False)
    signs = signs_of_numpy(torch, u, np.linalg.svd(x.detach().numpy(), full_matrices=False)[0])
    return torch.cat([s[..., None, :], u * signs, vh.mT * signs], -2)


case(linear_algebra.solve, to_solve, lambda torch, a, b: torch.linalg.inv(a) @ b)
case(
    linear_algebra.pinv,
    lambda d: [well_spread(d), 0.0, 1e-12],
    lambda torch, x, atol, rtol: torch.linalg.pinv(x, atol=atol, rtol=rtol),
)
case(special.signbit, lambda d: [d.floats()], lambda torch, x: x.signbit())
case(
    activations.let_through,
    lambda d: d.pair(),
    lambda torch, x, gate: x * gate.sign().abs(),
)
case(linear_algebra.det, lambda d: [invertible(d)], lambda torch, x: x.det())
case(
    linear_algebra.cofactors,
    lambda d: [invertible(d)],
    lambda torch, x: x.det()[..., None, None] * x.inverse().mT,
)
case(linear_algebra.det_sign, lambda d: [square(d)], lambda torch, x: x.slogdet().sign)
case(linear_algebra.log_abs_det, lambda d: [invertible(d)], lambda torch, x: x.slogdet().logabsdet)
case(
    linear_algebra.cholesky,
    lambda d: [invertible(d)],
    lambda torch, x: torch.linalg.cholesky((x + x.mT) / 2),
)
case(linear_algebra.orthonormal_columns, tall, lambda torch, x: torch.linalg.qr(x).Q)
case(
    linear_algebra.other_directions,
    tall,
    lambda torch, x: torch.linalg.qr(x, "complete").Q[..., x.shape[-1] :],
)
case(linear_algebra.eigh, lambda d: [invertible(d)], eigh)
case(linear_algebra.svd, lambda d: [well_spread(d)], svd)
