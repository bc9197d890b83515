"""The steps of `examples/your_own_autograd.py`."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from types import SimpleNamespace
from typing import Any

import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises.exercise import (
    Backward,
    Cases,
    Exercise,
    Function,
    Named,
    Slip,
    leaf,
    numbers,
)
from tinygrad_edu.nn import functional as F


class _Engine(Exercise):
    """Runs the same small programs, such as "c = a * b", on the student's class and on ours."""

    def __init__(self, name: str, cases: Cases, *slips: Slip) -> None:
        super().__init__(f"{name}(program, a, b)", self._right, cases, *slips)
        self.use = lambda *arguments: self._outcome(self._run(*arguments))
        self.graph = lambda **inputs: self._run(leaf, *inputs.values())

    def _right(self, **inputs: Any) -> Named:
        return self._outcome(self._run(leaf, *inputs.values()))

    def _run(self, value_class: Function, program: str, *data: Any) -> Named:
        values = {name: value_class(x) for name, x in zip("ab", data, strict=False)}
        exec(compile(program, "<exercise>", "exec"), {"Value": value_class}, values)
        *_, result = values.values()
        result.backward(tg.ones_like(result)) if value_class is leaf else result.backward()
        return values

    def _outcome(self, values: Named) -> Named:
        gradients = {f"{name}.grad": values[name].grad for name in "ab" if name in values}
        return {f"{max(values)}.data": values[max(values)].data} | gradients


class _Node:
    def __init__(self, name: str, parents: Sequence[_Node]) -> None:
        self.name, self.parents = name, tuple(parents)


def _sorted(parents: Named) -> str:
    return ", ".join(TopologicalSorter(parents).static_order())


def _order_by(answer: Function, parents: Named) -> str | None:
    """The student's order of a graph. Several orders may be right, and each counts as ours."""
    nodes: Named = {}
    for name in parents:
        nodes[name] = _Node(name, [nodes[parent] for parent in parents[name]])
    if (order := answer(nodes[name])) is None:
        return None
    names = [node.name if isinstance(node, _Node) else repr(node) for node in order]
    in_order = (names.index(p) < names.index(name) for name in parents for p in parents[name])
    return _sorted(parents) if sorted(names) == [*parents] and all(in_order) else ", ".join(names)


def _steps_by(optimizer_class: Function, w: Any, gradients: Any, rate: float) -> Any:
    """Where the student's optimizer takes two parameters, which are the rows of `w`."""
    parameters = [SimpleNamespace(data=np.array(row), grad=np.zeros(len(row))) for row in w]
    optimizer = optimizer_class(parameters, rate)
    for gradient in gradients:
        parameters[0].grad, parameters[1].grad = np.array(gradient)
        optimizer.step()
    return [parameter.data for parameter in parameters]


def descent(optimizer_class: Function, **options: Any) -> Function:
    """Where one of our optimizers takes `w`, given the gradient at each step."""

    def steps(w: Any, gradients: Any, rate: float) -> Any:
        optimizer = optimizer_class([w := leaf(w)], lr=rate, **options)
        for w.grad in gradients:
            optimizer.step()
        return w

    return steps


def _adam(w: Any, gradients: Any, rate: float, *, t: float) -> Any:
    """Adam with a count of steps, `t`, that never changes."""
    m = v = 0
    for grad in gradients:
        m, v = 0.9 * m + 0.1 * grad, 0.999 * v + 0.001 * grad**2
        w = w - rate * m / (1 - 0.9**t) / (v / (1 - 0.999**t)) ** 0.5
    return w


def _train_by(loop: Function, w: float, batches: Any) -> Any:
    """A training loop fits any engine, so it runs on ours. The loss is w · batch."""
    weight = leaf(w)
    loop(lambda batch: weight * float(batch), tg.optim.SGD([weight], lr=0.1), batches)
    return weight


def _errors(scores: Any, labels: Any) -> Any:
    return scores.softmax(1) - F.one_hot(labels, scores.shape[1])


def _last_patch_wins(grad: Any, images: Any, kernels: Any) -> Named:
    grad_images, (height, width) = tg.zeros_like(images), kernels.shape[2:]
    for i, j in np.ndindex(*grad.shape[2:]):
        patch = np.s_[:, :, i : i + height, j : j + width]
        grad_images[patch] = tg.einsum("no,ochw->nchw", grad[:, :, i, j], kernels)
        grad_kernels = tg.einsum("no,nchw->ochw", grad[:, :, i, j], images[patch])
    return {"grad_images": grad_images, "grad_kernels": grad_kernels}


NO_UPSTREAM = "this is the local derivative alone. Multiply it by the upstream gradient, `grad`."
NOT_SUMMED = "a bias is added to every row of the batch, so sum its gradient over the rows."
OVERWRITTEN = "`=` in place of `+=`. A value that is used twice gets the sum of two gradients."
OVERFLOW = "first subtract each row's largest score from the row.", lambda: OverflowError
_UNMOVED = "the weights never changed. Store the new value in `parameter.data`.", lambda w: w

_GRAPHS = [{"b": ["a"]}, {"b": ["a"], "c": ["b"]}, {"b": ["a", "a"]}, {"b": ["a"], "c": ["a", "b"]}]
_GRAPHS += [{"b": ["a"], "c": ["b", "a"]}, {"b": [], "c": ["a", "b"], "d": ["c"], "e": ["d", "a"]}]
_SHARED = [("c = a + a", 3.0), ("c = a * a", 3.0), ("c = a * b; d = c + c", 3.0, 5.0)]
_SHARED += [("c = a * b; d = c * a; e = d * b; f = c + e", 3.0, -2.0)]
_SHAPES = [((2,), (2,)), ((2,), ()), ((2, 3), (3,)), ((2, 3), (2, 1)), ((2, 2, 3, 2), (1, 3, 1))]
_SCORES = [(*numbers((n, n + 1)), np.arange(n, 0, -1)) for n in (1, 2, 3)]
_SCORES += [(np.array([[1000.0, 0.0], [-1000.0, -999.0]]), np.array([1, 1]))]
STEPS = [(*numbers((2, 1 + n // 3), (n, 2, 1 + n // 3)), 0.1) for n in (1, 2, 5)]
_CONVOLUTIONS = [  # the shapes of the result, the images and the kernels
    numbers((1, 1, 1, 1), (1, 1, 1, 2), (1, 1, 1, 2)),
    numbers((1, 1, 1, 2), (1, 1, 1, 3), (1, 1, 1, 2)),
    numbers((1, 1, 2, 2), (1, 1, 3, 3), (1, 1, 2, 2)),
    numbers((2, 3, 2, 2), (2, 2, 3, 4), (3, 2, 2, 3)),
]

EXERCISES = [
    _Engine(
        "scalar",
        [("c = a + b", 2.0, 5.0), ("c = a * b", 2.0, 5.0), ("c = a * b", -3.0, 0.5)],
        ("the two are swapped. In a * b, the gradient of a is b.", lambda a: {"a.grad": a}),
    ),
    Exercise(
        "topological_order(parents) -> order",
        _sorted,
        [({"a": []} | graph,) for graph in _GRAPHS],
        ("the order is reversed. List a value after its parents.", lambda: "b, a"),
        ("a value is listed once for each use. Skip those already visited.", lambda: "a, a, b"),
    ).through(_order_by),
    _Engine(
        "chain_rule",
        [
            ("c = a * b; d = c * Value(3.0)", 2.0, 5.0),
            ("c = a + b; d = Value(3.0) * c; e = d * Value(-2.0)", 2.0, 5.0),
        ],
        ("no gradient arrived. Start at the result, with 1, and go back.", lambda: {"a.grad": 0}),
        (NO_UPSTREAM, lambda b: {"a.grad": b}),
    ),
    _Engine(
        "shared_values",
        _SHARED,
        (OVERWRITTEN, lambda program, a: {"a.grad": {"c = a + a": 1, "c = a * a": a}[program]}),
        ("c passed its gradient back twice. Visit it only once.", lambda b=0: {"a.grad": 4 * b}),
    ),
    Exercise(
        "unbroadcast(grad, shape) -> summed",
        lambda grad, shape: tg.autograd.grad(((x := leaf(tg.ones(shape))) * grad).sum(), x)[0],
        [(*numbers(large), small) for large, small in _SHAPES],
        ("an element that was used several times gets the sum.", lambda grad: grad),
        ("a mean in place of a sum.", lambda grad: grad.mean(0)),
        ("an axis of length 1 was dropped. Use keepdims=True.", lambda grad: grad.sum(1)),
    ),
    _Engine(
        "broadcasting",
        [
            ("c = a + b; d = c + a", *numbers((2,), (2,))),
            ("c = a + b", *numbers((2, 1), (1,))),
            ("c = a * b; d = c * a", *numbers((2, 1), (3,))),
        ],
        (NOT_SUMMED, lambda a: {"b.grad": tg.ones_like(a)}),
        (NOT_SUMMED, lambda: ValueError),
        ("a and b share one gradient array, which += changed.", lambda b: {"b.grad": 0 * b + 2}),
    ),
    Backward(
        "matmul_backward(grad, a, b) -> grad_a, grad_b",
        lambda a, b: a @ b,
        [numbers((n, m), (n, k), (k, m)) for n, k, m in [(1, 1, 1), (2, 2, 2), (2, 3, 4)]],
        ("a transpose is missing.", lambda grad, a, b: (grad @ b, a @ grad)),
        ("the factors are in the wrong order.", lambda grad, a, b: (b.T @ grad, grad @ a.T)),
        ("a's gradient is made from b, and b's from a.", lambda grad, a: {"grad_a": a.T @ grad}),
        ("* is element by element. The matrix product is @.", lambda grad, b: {"grad_a": grad * b}),
    ),
    Backward(
        "relu_backward(grad, x) -> grad_x",
        lambda x: x.relu(),
        [(np.array([-3.0, 5.0]), np.array([2.0, -4.0])), numbers((2, 3), (2, 3))],
        (NO_UPSTREAM, lambda x: x > 0),
        ("the sign of x says which units were on, not the sign of grad.", lambda grad: grad.relu()),
    ),
    Exercise(
        "cross_entropy(scores, labels) -> loss",
        lambda scores, labels: F.cross_entropy(scores, labels),
        _SCORES,
        (
            "a sum over the batch in place of the mean.",
            lambda scores, labels: F.cross_entropy(scores, labels, reduction="sum"),
        ),
        OVERFLOW,
    ),
    Backward(
        "cross_entropy_backward(grad, scores, labels) -> grad_scores",
        lambda scores, labels: F.cross_entropy(scores, labels),
        [(3.0, *case) for case in _SCORES],
        (NO_UPSTREAM, lambda scores, labels: _errors(scores, labels)),
        (
            "the loss is a mean, so divide by the number of rows.",
            lambda grad, scores, labels: grad * _errors(scores, labels),
        ),
    ),
    Exercise(
        "sgd(w, gradients, rate) -> w",
        descent(tg.optim.SGD),
        STEPS,
        ("the step goes uphill.", lambda w, gradients, rate: w + rate * gradients.sum(0)),
        _UNMOVED,
    ).through(_steps_by),
    Exercise(
        "adam(w, gradients, rate) -> w",
        descent(tg.optim.Adam),
        STEPS,
        ("m and v are not corrected for their start at 0.", lambda **x: _adam(**x, t=tg.inf)),
        ("t stays at 1, but it should count the steps.", lambda **x: _adam(**x, t=1)),
        _UNMOVED,
    ).through(_steps_by),
    Backward(
        "conv2d_backward(grad, images, kernels) -> grad_images, grad_kernels",
        lambda images, kernels: F.conv2d(images, kernels),
        _CONVOLUTIONS,
        (OVERWRITTEN, _last_patch_wins),
        ("the kernel is flipped.", lambda grad, kernels: {"grad_images": grad * kernels.flip(3)}),
    ),
    Exercise(
        "training_loop(w, batches) -> w",
        lambda w, batches: w - 0.1 * batches.sum(),
        [(3.0, np.array([2.0, -1.5, 4.0][:n])) for n in (1, 2, 3)],
        ("zero_grad is missing.", lambda w, batches: w - 0.1 * batches.cumsum(0).sum()),
        ("w never changed. Call backward and then step, with no zero_grad between.", lambda w: w),
    ).through(_train_by),
]
