"""The exercises that end the groups of lessons in `examples/`, in the same order."""

import math
from typing import Any

import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises.exercise import Backward, Exercise, numbers
from tinygrad_edu.exercises.own_autograd import NO_UPSTREAM, NOT_SUMMED, OVERFLOW, STEPS, descent
from tinygrad_edu.nn import functional as F


def _attend(q: Any, k: Any, v: Any, *, is_causal: bool = True, scale: float | None = None) -> Any:
    return F.scaled_dot_product_attention(q, k, v, is_causal=is_causal, scale=scale)


def _returns(rewards: Any, gamma: float) -> Any:
    discounts = gamma ** tg.arange(len(rewards), dtype=tg.float64)
    return [rewards[t:] @ discounts[: len(rewards) - t] for t in range(len(rewards))]


def _image(height: int, width: int) -> Any:
    """All its pixels differ, so every patch has one largest."""
    return np.arange(1.0, height * width + 1).reshape(height, width) * 11 % 29 - 20


def _states(x: Any, weight: Any, *, through_time: bool = True) -> Any:
    named = {"h0": (h := tg.zeros_like(x[0]))}
    for t, x_t in enumerate(x, 1):
        h = tg.tanh(weight @ (h if through_time else h.detach()) + x_t)
        named |= {f"x{t}": x_t, f"h{t}": h}
    return named


def _last_step_only(grad: Any, x: Any, weight: Any) -> Any:
    *_, out = _states(x, weight.requires_grad_(), through_time=False).values()
    return tg.autograd.grad(out, weight, grad)[0]


_PAIRS = [numbers((n, n + 1), (n, n + 1)) for n in (1, 2, 3)]

EXERCISES = [
    Exercise(
        "mse_gradient(X, y, w) -> grad_w",
        lambda X, y, w: tg.autograd.grad(F.mse_loss(X @ w.requires_grad_(), y), w)[0],
        [numbers((n, k), (n,), (k,)) for n, k in [(1, 1), (2, 1), (3, 2)]],
        ("the derivative of a square has a factor 2.", lambda X, y, w: X.T @ (X @ w - y) / len(y)),
        ("the cost is a mean, so divide by the rows.", lambda X, y, w: 2 * X.T @ (X @ w - y)),
    ),
    Exercise(
        "huber_loss(predictions, y) -> loss",
        lambda predictions, y: F.huber_loss(predictions, y),
        [(np.array([0.5, 3, -4, -0.25][:n]), np.array([0.0, 0.5, 1, 0.5][:n])) for n in (1, 2, 4)],
        ("the square is not halved.", lambda predictions, y: F.mse_loss(predictions, y)),
    ),
    Exercise(
        "softmax(scores) -> probabilities",
        lambda scores: scores.softmax(1),
        [numbers((1, 2)), numbers((2, 3)), (np.array([[1000.0, 999.0], [-999.0, -1000.0]]),)],
        ("each row must sum to 1, not each column.", lambda scores: scores.softmax(0)),
        ("each row needs a sum of its own.", lambda scores: scores.exp() / scores.exp().sum()),
        OVERFLOW,
    ),
    Backward(
        "linear_backward(grad, x, weight, bias) -> grad_x, grad_weight, grad_bias",
        lambda x, weight, bias: F.linear(x, weight, bias),
        [numbers((n, m), (n, k), (m, k), (m,)) for n, k, m in [(2, 1, 1), (2, 2, 2), (4, 3, 2)]],
        (NOT_SUMMED, lambda grad: {"grad_bias": grad}),
        ("a mean over the batch in place of a sum.", lambda grad: {"grad_bias": grad.mean(0)}),
    ),
    Backward(
        "softmax_backward(grad, x) -> grad_x",
        lambda x: x.softmax(1),
        _PAIRS,
        (
            "the diagonal of the Jacobian alone. Each score changes every probability in its row.",
            lambda grad, x: grad * x.softmax(1) * (1 - x.softmax(1)),
        ),
    ),
    Exercise(
        "rmsprop(w, gradients, rate) -> w",
        descent(tg.optim.RMSprop),
        STEPS,
        ("0.99 is the share of the old v, not the new.", descent(tg.optim.RMSprop, alpha=0.01)),
    ),
    Exercise(
        "sample_variance(x) -> variances",
        lambda x: x.var(0),
        [numbers((2, 1)), numbers((3, 2)), numbers((5, 3))],
        ("dividing by n gives a biased estimate. Use n - 1.", lambda x: x.var(0, correction=0)),
    ),
    Backward(
        "dropout_backward(grad, x, keep, p) -> grad_x",
        lambda x, keep, p: x * keep / (1 - p),
        [(grad, x, np.arange(x.size).reshape(x.shape) % 2 * 1.0, 0.75) for grad, x in _PAIRS],
        ("the kept units were scaled up, so scale the gradient.", lambda grad, keep: grad * keep),
        ("a dropped unit gets no gradient.", lambda grad, p: grad / (1 - p)),
    ),
    Exercise(
        "balanced_accuracy(y, predictions) -> score",
        lambda y, predictions: tg.metrics.recall(y, predictions, average="macro"),
        [(np.array([0, 0, 1]), np.array([0, 0, 0])), (np.arange(7) % 3, np.arange(7) // 3)],
        ("this is the plain accuracy.", lambda y, predictions: (y == predictions).double().mean()),
    ),
    Exercise(
        "rows_needed(H, gap, delta) -> rows",
        lambda H, gap, delta: math.ceil(math.log(H / delta) / (2 * gap**2)),
        [(1, 0.5, 0.1), (100, 0.1, 0.05), (3**20, 0.05, 0.01)],
        ("round up, not down.", lambda H, gap, delta: math.log(H / delta) // (2 * gap**2)),
    ),
    Backward(
        "graph_penalty_backward(grad, f, edges) -> grad_f",
        lambda f, edges: (edges * (f[:, None] - f) ** 2).sum() / 2,
        [(3.0, *numbers((n,)), np.eye(n, k=1) + np.eye(n, k=-1)) for n in (2, 3, 5)],
        (NO_UPSTREAM, lambda f, edges: 2 * (edges.sum(1) * f - edges @ f)),
    ),
    Exercise(
        "discounted_returns(rewards, gamma) -> returns",
        _returns,
        [(*numbers((n,)), 0.5 if n < 5 else 0.9) for n in (1, 2, 3, 6)],
        ("later rewards are not discounted.", lambda rewards: rewards.flip(0).cumsum(0).flip(0)),
    ),
    Backward(
        "max_pool_backward(grad, image) -> grad_image",
        lambda image: F.max_pool2d(image[None], 2)[0],
        [(*numbers((h, w)), _image(2 * h, 2 * w)) for h, w in [(1, 1), (1, 2), (2, 3)]],
        ("only the largest pixel gets the gradient.", lambda grad: grad.kron(tg.ones(2, 2))),
    ),
    Backward(
        "batch_norm_backward(grad, x) -> grad_x",
        lambda x: F.batch_norm(x, None, None, training=True),
        [numbers((n, n - 2), (n, n - 2)) for n in (3, 4, 5)],
        (
            "the batch's mean and variance are taken as constants, but both depend on x.",
            lambda grad, x: grad / (x.var(0, correction=0) + 1e-5).sqrt(),
        ),
    ),
    Backward(
        "rnn_backward(grad, x, weight) -> grad_weight",
        _states,
        [tuple(x / 5 for x in numbers((k,), (n, k), (k, k))) for n, k in [(2, 1), (3, 1), (4, 2)]],
        ("the last step alone. Every step uses the weight, so sum over them.", _last_step_only),
    ),
    Exercise(
        "causal_attention(q, k, v) -> out",
        _attend,
        [numbers((n, d), (n, d), (n, n - 1)) for n, d in [(2, 1), (3, 2), (4, 5)]],
        ("no mask: a token sees later ones.", lambda **qkv: _attend(**qkv, is_causal=False)),
        ("the scores are not divided by sqrt(d).", lambda **qkv: _attend(**qkv, scale=1)),
    ),
]
