"""Sliding windows, convolution, pooling, the norms, recurrent cells and attention."""

import math

from tests.primitives.cases import case
from tinygrad_edu.primitives.layers import attention, convolution, normalization, recurrent, windows
from tinygrad_edu.primitives.layers.windows import Window


def window_and_size(d, most_padding=1):
    kernel, stride, dilation = ((d.number(1, 2), d.number(1, 2)) for _ in range(3))
    padding = tuple(d.number(0, min(most_padding, size // 2)) for size in kernel)
    window = Window(kernel, stride, dilation, padding, padding)
    return window, tuple(window.reach(axis) + d.number(0, 1) for axis in (0, 1))


def options(window):
    return {"stride": window.stride, "padding": window.before, "dilation": window.dilation}


def images(d, *rest):
    window, size = window_and_size(d)
    return [d.floats((d.number(1, 2), d.number(1, 2), *size)), window, *rest]


def unfold(torch, x, window, fill):
    columns = torch.nn.functional.unfold(x, window.kernel, **options(window))
    return columns.view(*x.shape[:2], -1, *window.stops(x.shape[2:])).movedim(0, -1)


def patches(d):
    x, window = images(d)
    return [d.floats(windows.unfold(x, window, 0).shape), window, x.shape[2:]]


def fold(torch, patches, window, size):
    columns = patches.flatten(2, 3).flatten(0, 1).movedim(-1, 0)
    return torch.nn.functional.fold(columns, size, window.kernel, **options(window))


case(windows.unfold, lambda d: images(d, 0), unfold)
case(windows.fold, patches, fold)


def maybe(d, shape):
    return d.one_of(d.floats(shape), None)


def convolved(d):
    (window, size), groups = window_and_size(d), d.number(1, 2)
    inputs, outputs = d.one_of((1, 2), (2, 1))
    x = d.floats((d.number(1, 2), inputs * groups, *size))
    weight = d.floats((outputs * groups, inputs, *window.kernel))
    return [x, weight, maybe(d, (outputs * groups,)), window, groups]


case(
    convolution.conv2d,
    convolved,
    lambda torch, x, w, b, window, groups: torch.conv2d(x, w, b, groups=groups, **options(window)),
)


def stamped(d):
    x, weight, _, window, groups = convolved(d)
    stamps = d.floats((len(x), len(weight), *window.stops(x.shape[2:])))
    return [stamps, weight, window, groups, x.shape[2:]]


def conv_transpose2d(torch, x, weight, window, groups, size):
    shape = len(x), weight.shape[1] * groups, *size
    return torch.nn.grad.conv2d_input(shape, weight, x, groups=groups, **options(window))


case(convolution.conv_transpose2d, stamped, conv_transpose2d)
case(
    convolution.window_sums,
    images,
    lambda torch, x, window: unfold(torch, x, window, 0).sum(1).movedim(-1, 0),
)
case(
    convolution.max_pool2d,
    lambda d: images(d, -math.inf),
    lambda torch, x, window, _: torch.max_pool2d(x, window.kernel, **options(window)),
)
case(
    convolution.winners,
    lambda d: [
        d.integers((2, 4, 2, 1, 3), 3),
        Window((2, 2), *[(1, 1)] * 2, *[(0, 0)] * 2),
        (3, 2),
    ],
    lambda torch, x, *_: torch.zeros_like(x).scatter(1, x.argmax(1, keepdim=True), 1).bool(),
)


def batch(d):
    channels = d.number(1, 2)
    x = d.floats((3, channels, *d.one_of((), (2,), (1, 2))))
    return [x, maybe(d, (channels,)), maybe(d, (channels,)), 0.01]


def rows(d):
    last = d.one_of((3,), (2, 2))
    x = d.floats((*d.one_of((), (2,), (1, 2)), *last))
    return [x, maybe(d, last), maybe(d, last), math.prod(last), 0.01]


case(
    normalization.batch_norm,
    batch,
    lambda torch, x, w, b, eps: torch.nn.functional.batch_norm(x, None, None, w, b, True, eps=eps),
)
case(
    normalization.layer_norm,
    rows,
    lambda torch, x, w, b, size, eps: torch.layer_norm(x, {3: [3], 4: [2, 2]}[size], w, b, eps),
)


def scores_and_memory(d):
    batch, hidden = d.number(1, 2), d.number(1, 2)
    return [d.floats((batch, 4 * hidden)), d.floats((batch, hidden))]


def lstm_cell(torch, scores, c):
    passes_on = torch.eye(scores.shape[1], dtype=scores.dtype)
    ignores_h = scores.new_zeros(scores.shape[1], c.shape[1])
    return torch.lstm_cell(scores, (c.detach(), c), passes_on, ignores_h)


case(recurrent.lstm_memory, scores_and_memory, lambda *given: lstm_cell(*given)[1])
case(
    recurrent.lstm_output,
    scores_and_memory,
    lambda torch, scores, c: scores.chunk(4, 1)[3].sigmoid() * c.tanh(),
)


def batch_and_moments(d):
    x, weight, bias, eps = batch(d)
    return [x, weight, bias, d.floats(x.shape[1:2]), d.positive(x.shape[1:2]), eps]


case(
    normalization.fixed_norm,
    batch_and_moments,
    lambda torch, x, w, b, mean, var, eps: torch.nn.functional.batch_norm(
        x, mean, var, w, b, eps=eps
    ),
)


def scores_and_state(d):
    batch, hidden = d.number(1, 2), d.number(1, 2)
    return [d.floats((batch, width * hidden)) for width in (3, 3, 1)]


def gru_cell(torch, from_input, from_state, h):
    """Row by row, with the scores given as the cell's biases."""
    ignores = h.new_zeros(from_input.shape[1], h.shape[1])
    rows = zip(from_input, from_state, h[:, None], strict=True)
    return torch.cat([torch.gru_cell(old, old, ignores, ignores, a, b) for a, b, old in rows])


case(recurrent.gru_update, scores_and_state, gru_cell)


def queries_and_keys(d):
    heads, (queries, keys, size) = d.one_of((), (1, 2)), (d.number(1, 3) for _ in range(3))
    q, k = d.floats((*heads, queries, size)), d.floats((*heads, keys, size))
    return [q, k, maybe(d, (queries, keys)), d.one_of(size**-0.5, 0.3)]


case(
    attention.attention_scores,
    queries_and_keys,
    lambda torch, q, k, mask, scale: q @ k.mT * scale + (0 if mask is None else mask),
)
