"""Arithmetic, activations, reductions, movement, indexing, products and the common losses."""

import numpy as np

import tinygrad_edu as tg
from tests.primitives.cases import case
from tinygrad_edu.core.values import broadcasting
from tinygrad_edu.primitives import (
    arithmetic,
    comparison,
    creation,
    indexing,
    matrices,
    reductions,
    rejection,
    reshaping,
)
from tinygrad_edu.primitives.indexing import INDEX
from tinygrad_edu.primitives.layers import activations, gaussian, losses

FLOAT64 = np.dtype(np.float64)


def named(name):
    return lambda torch, *args: getattr(torch, name)(*args)


def functional(name):
    return lambda torch, *args: getattr(torch.nn.functional, name)(*args)


for name in ["neg", "exp", "sin", "cos", "abs", "sign", "floor"]:
    case(getattr(arithmetic, name), lambda d: [d.floats()], named(name))
for name in ["log", "log1p", "sqrt"]:
    case(getattr(arithmetic, name), lambda d: [d.positive()], named(name))
for name in ["add", "sub", "mul"]:
    case(getattr(arithmetic, name), lambda d: d.pair(), named(name))
for name in ["div", "pow", "remainder"]:
    case(getattr(arithmetic, name), lambda d: d.pair(low=0.5), named(name))
case(
    arithmetic.floor_divide,
    lambda d: d.pair(low=0.5),
    lambda torch, a, b: torch.div(a, b, rounding_mode="floor"),
)
for name in ["relu", "tanh", "sigmoid"]:
    case(getattr(activations, name), lambda d: [d.floats()], named(name))
case(gaussian.erf, lambda d: [d.floats()], named("erf"))
case(gaussian.gelu, lambda d: [d.floats()], functional("gelu"))
case(activations.softplus, lambda d: [d.floats()], functional("softplus"))

for name in ["eq", "ne", "lt", "le", "maximum", "minimum"]:
    case(getattr(comparison, name), lambda d: d.pair(), named(name))
for name in ["bitwise_and", "bitwise_or", "bitwise_xor"]:
    case(
        getattr(comparison, name),
        lambda d: [d.integers(shape, 16) for shape in d.broadcastable(2)],
        named(name),
    )


def masked(count):
    def arguments(d):
        first, *rest = d.broadcastable(count + 1)
        return [d.mask(first), *map(d.floats, rest)]

    return arguments


case(comparison.where, masked(2), named("where"))
case(comparison.keep, lambda d: masked(1)(d)[::-1], lambda torch, x, mask: torch.where(mask, x, 0))
case(comparison.clamp_min, lambda d: [d.floats(), -0.5], named("clamp_min"))
case(comparison.clamp_max, lambda d: [d.floats(), 0.7], named("clamp_max"))
case(comparison.clamp, lambda d: [d.floats(), -0.5, 0.7], named("clamp"))
case(
    comparison.clamp_between,
    lambda d: [d.floats(shape) for shape in d.broadcastable(3)],
    lambda torch, *args: torch.clamp(*torch.broadcast_tensors(*args)),
)
case(
    comparison.check_range,
    lambda d: [d.floats(), -2, 2, ValueError, ""],
    lambda torch, x, low, high, *_: ((low <= x) & (x <= high)).all(),
)


def along_axes(d):
    shape = d.shape(min_dims=1)
    return [d.floats(shape), d.axes(shape)]


def along_one_axis(d):
    shape = d.shape(min_dims=1)
    return [d.floats(shape), d.number(0, len(shape) - 1)]


def with_keepdim(arguments):
    return lambda d: [*arguments(d), d.one_of(False, True)]


case(broadcasting.sum, with_keepdim(along_axes), named("sum"))
for name in ["mean", "amax", "amin"]:
    case(getattr(reductions, name), with_keepdim(along_axes), named(name))
for name in ["argmax", "argmin"]:
    case(getattr(reductions, name), with_keepdim(along_one_axis), named(name))
case(reductions.cumsum, along_one_axis, named("cumsum"))
case(reductions.shift_for_exp, along_axes, lambda torch, x, axes: x.detach().amax(axes, True))
case(activations.log_softmax, along_axes, lambda torch, x, axes: x - x.logsumexp(axes, True))
case(activations.softmax, along_axes, lambda torch, x, axes: (x - x.logsumexp(axes, True)).exp())


def to_broadcast(d):
    small, other = d.broadcastable(2)
    return [d.floats(small), np.broadcast_shapes(small, other)]


def to_reshape(d):
    shape = d.shape()
    return [d.floats(shape), d.one_of((-1,), shape[::-1], (1, *shape))]


def to_permute(d):
    shape = d.shape()
    return [d.floats(shape), tuple(d.random.permutation(len(shape)).tolist())]


def to_cat(d):
    shape, sizes = d.shape(min_dims=1), [d.number(1, 3) for _ in range(d.number(1, 3))]
    axis = d.number(0, len(shape) - 1)
    parts = [d.floats((*shape[:axis], size, *shape[axis + 1 :])) for size in sizes]
    return [axis, (0, *np.cumsum(sizes).tolist()), *parts]


case(broadcasting.broadcast, to_broadcast, named("broadcast_to"))
case(broadcasting.cast, lambda d: [d.floats(), FLOAT64], lambda torch, x, _: x.double().clone())
case(reshaping.clone, lambda d: [d.floats(), "C"], lambda torch, x, _: x.clone())
case(reshaping.reshape, to_reshape, named("reshape"))
case(reshaping.permute, to_permute, named("permute"))
case(reshaping.flip, along_axes, named("flip"))
case(reshaping.cat, to_cat, lambda torch, axis, _, *parts: torch.cat(parts, axis))


def rows(d, repeats=True):
    """An array, values for some of its rows, a key, and the numbers of those rows."""
    shape = d.shape(min_dims=1)
    count = d.number(1, 4)
    chosen = d.integers(count, shape[0]) if repeats else d.random.permutation(shape[0])[:count]
    return [d.floats(shape), d.floats((len(chosen), *shape[1:])), (INDEX,), chosen]


def to_index(d):
    x, _, key, chosen = rows(d)
    return [x, key, chosen]


def to_scatter(d):
    x, values, key, chosen = rows(d)
    return [values, x.shape, key, chosen]


def put(torch, x, values, _, chosen):
    return x.index_put((chosen,), values)


def is_last(torch, shape, _, chosen):
    later = torch.triu(chosen[:, None] == chosen, 1).any(1)
    return (~later).reshape(-1, *[1] * (len(shape) - 1)).expand(len(chosen), *shape[1:])


case(
    indexing.subarray,
    lambda d: [d.floats(d.shape(min_dims=1)), (d.one_of(0, -1, slice(1, None), None), ...)],
    lambda torch, x, key: x[key],
)
case(indexing.index, to_index, lambda torch, x, _, chosen: x[chosen])
case(
    indexing.scatter_add,
    to_scatter,
    lambda torch, values, shape, _, chosen: values.new_zeros(shape).index_add(0, chosen, values),
)
case(indexing.index_put, lambda d: rows(d, repeats=False), put)
case(indexing.assign, lambda d: rows(d, repeats=False), put)
case(indexing.last_writes, lambda d: to_scatter(d)[1:], is_last)
case(indexing.nonzero, lambda d: [d.mask(d.shape(min_dims=1))], named("nonzero"))


def product(left, right):
    """Operands whose last dimensions are named by letters, and by ... for batches."""

    def arguments(d):
        sizes = {letter: d.number(1, 3) for letter in "nkm"}
        batches = [shape[-2:] for shape in d.broadcastable(2)]
        return [
            d.floats(batch * ("." in letters) + tuple(sizes[c] for c in letters.strip(".")))
            for letters, batch in zip((left, right), batches, strict=True)
        ]

    return arguments


def to_linear(d):
    x, weight = product("...k", "mk")(d)
    return [x, weight, d.floats(weight.shape[:1]) if d.one_of(True, False) else None]


case(matrices.matmul, product("...nk", "...km"), named("matmul"))
case(matrices.matrix_vector, product("...nk", "k"), named("matmul"))
case(matrices.vector_matrix, product("k", "...km"), named("matmul"))
case(matrices.dot, product("k", "k"), named("matmul"))
case(matrices.linear, to_linear, functional("linear"))


def loss(name):
    return lambda torch, x, y, how: getattr(torch.nn.functional, name)(x, y, reduction=how)


def to_compare(d):
    shape = d.shape()
    pair = [d.floats(shape, 0.1, 0.9) for _ in range(2)]
    return [*pair, d.one_of("mean", "sum", "none")]


def to_classify(d):
    count, classes = d.number(1, 4), d.number(1, 4)
    scores, labels = d.floats((count, classes)), d.integers(count, classes)
    return [scores, labels, d.one_of("mean", "sum", "none")]


for name in ["mse_loss", "l1_loss", "binary_cross_entropy", "binary_cross_entropy_with_logits"]:
    case(getattr(losses, name), to_compare, loss(name))
for name in ["nll_loss", "cross_entropy"]:
    case(getattr(losses, name), to_classify, loss(name))
case(
    losses.pick,
    lambda d: to_classify(d)[:2],
    lambda torch, x, labels: x.gather(1, labels[:, None])[:, 0],
)
case(
    losses.one_hot,
    lambda d: [d.integers(3, 4), d.one_of(4, 200), FLOAT64],
    lambda torch, labels, classes, _: torch.nn.functional.one_hot(labels, classes).double(),
)
case(losses.check_labels, lambda d: [d.integers(3, 4), 4, None], lambda torch, labels, *_: labels)


def seeded(*options):
    return lambda d: [(d.number(1, 40),), *options, tg.Generator().manual_seed(d.number(0, 99))]


def drawn(draw):
    def in_pytorch(torch, *args):
        torch.manual_seed(args[-1].initial_seed())
        return draw(torch, *args[:-1])

    return in_pytorch


case(
    creation.full,
    lambda d: [d.shape(), 1.5, FLOAT64],
    lambda torch, shape, value, _: torch.full(shape, value).double(),
)
case(
    rejection.draw_each,
    lambda d: [rejection.poisson, seeded()(d)[-1], np.linspace(0, 40, d.number(1, 9))[:, None]],
    lambda t, _, stream, rates: t.poisson(
        rates[:, 0], t.Generator().manual_seed(stream.initial_seed())
    ),
)
case(creation.uniform, seeded(FLOAT64), drawn(lambda t, shape, _: t.rand(shape, dtype=t.float64)))
case(creation.normal, seeded(FLOAT64), drawn(lambda t, shape, _: t.randn(shape, dtype=t.float64)))
case(creation.integers, seeded(2, 9), drawn(lambda t, shape, *ends: t.randint(*ends, shape)))
case(creation.permutation, lambda d: [d.number(0, 30), seeded()(d)[-1]], drawn(named("randperm")))
case(
    creation.coin_flips,
    seeded(0.3, FLOAT64),
    drawn(lambda t, shape, p, _: t.empty(shape, dtype=t.float64).bernoulli_(p)),
)
case(
    creation.uniform_where,
    lambda d: [d.mask(d.shape()), seeded()(d)[-1]],
    drawn(lambda t, mask: mask.double().masked_scatter(mask, t.rand(mask.shape, dtype=t.float64))),
)
