"""Mistakes on the way from a model's output to its loss, which the graph gives away."""

from collections import defaultdict
from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Shape
from tinygrad_edu.core.node import Node
from tinygrad_edu.core.observers.provenance import owners
from tinygrad_edu.explain.graph.snapshot import found
from tinygrad_edu.mistakes.searching import functions_around, latest_nodes, name_of, source_at
from tinygrad_edu.mistakes.warning import warn

type Users = dict[Any, list[Node]]
"""The nodes that take each node or leaf as an input."""

_RESHAPES = ("reshape", "index", "clone", "to")
_BUILT_IN = ("mse_loss", "l1_loss", "huber_loss", "smooth_l1_loss")
_TAKE_PROBABILITIES = ("binary_cross_entropy", "mse_loss", "l1_loss")
_GIVE_NO_LOGS = ("linear", "conv2d", "matmul", "softmax", "sigmoid", "relu", "tanh", "batch_norm")
_TAKE_THE_LOG = ("log", "clamp", "clamp_min", "clamp_max")
_ELEMENT_BY_ELEMENT = ("add", "sub", "mul", "div", "neg", "pow", "abs", "sqrt")


def check_graph(root: Node) -> None:
    nodes = latest_nodes(root)
    users: Users = defaultdict(list)
    for node in nodes:
        for edge in node.edges:
            users[edge.source].append(node)
    for node in nodes:
        name, around = node.primitive.name, functions_around(node)
        if name == "cross_entropy" or (
            name == "log_softmax" and "cross_entropy" in " ".join(around)
        ):
            _check_scores(node, "cross_entropy (CrossEntropyLoss)", users)
        elif name == "nll_loss" or (name == "pick" and around == ["nll_loss"]):
            if len(set(users[source_at(node, 0)])) == 1:  # or the rest may normalise it
                _check_log_probabilities(node, users)
        elif (
            name == "binary_cross_entropy_with_logits" or "weighted_binary_cross_entropy" in around
        ):
            _check_logits(node, users)
        elif name in _TAKE_PROBABILITIES and not _has_examples_in_columns(node.values[1]):
            _check_axis(_maker(node), users)
            _check_column_of_probabilities(node)
        elif name in ("sub", "add", "mul") and not set(around).intersection(_BUILT_IN):
            _check_hand_written(node, users)


def _maker(node: Node) -> Any:
    """What made a node's first input, apart from changes of shape and the loss's own steps."""
    source = source_at(node, 0)
    while name_of(source) in _RESHAPES or (
        name_of(source) and source.place is node.place and name_of(source) == "transpose"
    ):
        source = source_at(source, 0)
    return source


def _has_examples_in_columns(target: Any) -> bool:
    is_matrix = isinstance(target, np.ndarray) and target.ndim == 2 and len(target) > 1
    return is_matrix and np.allclose(target.sum(0), 1)


def _check_scores(node: Node, loss: str, users: Users) -> None:
    maker = _maker(node)
    while name_of(maker) == "transpose" and name_of(_maker(maker)) in ("transpose", "softmax"):
        maker = _maker(maker)
    if name_of(maker) == "softmax":
        warn(
            "softmax twice",
            f"This softmax feeds {loss}, which applies softmax itself. Done twice, it flattens "
            "the probabilities, so the loss cannot get near 0 and learning is slow. Remove it, "
            "and give the loss the raw scores.",
            maker.place,
        )
    elif node.primitive.name == "cross_entropy" and node.values[0].shape[1] == 1:
        warn(
            "softmax of one",
            f"{loss} got one score for each row. The softmax of one number is always 1, so the "
            "loss is always 0. Give the last layer an output for each class, or use "
            "BCEWithLogitsLoss.",
            node.place,
        )
    else:
        _check_axis(maker, users)


def _check_logits(node: Node, users: Users) -> None:
    maker = _maker(node)
    if name_of(maker) == "sigmoid" and maker.place is not node.place:
        warn(
            "sigmoid twice",
            "This sigmoid feeds binary_cross_entropy_with_logits (BCEWithLogitsLoss), which "
            "applies a sigmoid itself. Done twice, it leaves every probability between 0.5 and "
            "0.73. Remove it, and give the loss the raw scores.",
            maker.place,
        )
    elif node.primitive.name == "binary_cross_entropy_with_logits":
        _check_axis(maker, users)


def _check_log_probabilities(node: Node, users: Users) -> None:
    maker, given = _maker(node), found(node.values[0])
    if name_of(maker) in _GIVE_NO_LOGS or _is_affine(maker):
        with np.errstate(all="ignore"):
            totals = np.ones(1) if given is None else np.exp(given).sum(1)
        if given is None or not np.allclose(totals, 1, atol=0.01):
            fix = (
                "`log_softmax` in place of `softmax`"
                if name_of(maker) == "softmax"
                else "`log_softmax(dim=1)` first"
            )
            warn(
                "not log-probabilities",
                f"nll_loss (NLLLoss) takes log-probabilities, but got the output of "
                f"`{name_of(maker)}`. It only picks out and negates values, so this is not "
                f"cross-entropy. Use {fix}, or give raw scores to CrossEntropyLoss.",
                node.place,
            )
    elif name_of(maker) == "log_softmax" and name_of(_maker(maker)) == "softmax":
        _check_scores(maker, "log_softmax", users)
    else:
        _check_axis(maker, users)


def _is_affine(node: Any) -> bool:
    return name_of(node) == "add" and any(name_of(edge.source) == "matmul" for edge in node.edges)


def _check_axis(node: Any, users: Users) -> None:
    """For the node that feeds a loss. A softmax elsewhere, as in attention, may take any axis."""
    while name_of(node) in _TAKE_THE_LOG or (name_of(node) == "add" and len(node.edges) == 1):
        node = _maker(node)
    if name_of(node) not in ("softmax", "log_softmax") or len(node.values[1]) != 1:
        return
    shape, (axis,) = node.values[0].shape, node.values[1]
    if axis == 0 and len(shape) == 2 and shape[1] > 1 and not _is_of_pairs(node, users):
        warn(
            "softmax over the batch",
            f"This {name_of(node)} runs over dim=0 of {list(shape)}, which is the batch, so the "
            "examples compete with each other and the classes do not. Write dim=1.",
            node.place,
        )
    elif shape[axis] == 1:
        warn(
            "softmax of one",
            f"This {name_of(node)} runs over dim={axis} of {list(shape)}, which has size 1, so "
            "its result is constant and no gradient passes. For one output, use sigmoid.",
            node.place,
        )


def _is_of_pairs(softmax: Node, users: Users) -> bool:
    """Whether its scores compare examples with examples, as in a contrastive loss.

    Then either axis is right. Such scores are also normalised along their rows, or are a square
    that no layer made. `F.linear(a, b)` of two computed batches is no layer.
    """
    for user in users[source_at(softmax, 0)]:
        name = user.primitive.name
        if name == "cross_entropy" or (name.endswith("softmax") and tuple(user.values[1]) == (1,)):
            return True
    rows, columns = softmax.values[0].shape
    maker = _maker(softmax)
    is_layer = name_of(maker) == "linear" and (
        isinstance(source_at(maker, 1), Tensor)
        or any(isinstance(owner, nn.Linear) for owner in owners(maker.scope))
    )
    return rows == columns and not is_layer


def _check_column_of_probabilities(node: Node) -> None:
    """A softmax down one column can pick one row, as a ranker does, but not say yes to several."""
    maker, target = _maker(node), node.values[1]
    if node.primitive.name != "binary_cross_entropy" or name_of(maker) != "softmax":
        return
    shape = maker.values[0].shape
    is_down_a_column = shape[1:] == (1,) and tuple(maker.values[1]) == (0,)
    if is_down_a_column and isinstance(target, np.ndarray) and target.sum() >= 2:
        warn(
            "softmax over the batch",
            f"This softmax runs over dim=0 of {list(shape)}, which is the batch, so the examples "
            "share a probability of 1 between them. For one output, use sigmoid.",
            maker.place,
        )


def _check_hand_written(node: Node, users: Users) -> None:
    shapes = _shapes(node)
    column, flat = sorted(shapes, key=len, reverse=True)
    if len(flat) != 1 or column != (*flat, 1) or flat[0] < 2 or len(node.edges) != 1:
        return
    position, source = node.edges[0].position, node.edges[0].source
    first, second = (version and (version.hides_from or version) for version in node.versions[:2])
    on_purpose = shapes[position] == column and name_of(source) in ("index", "reshape")
    on_purpose = on_purpose and len(source.values[0].shape) == 1  # type: ignore[union-attr]
    is_loss_like = node.primitive.name == "sub" or name_of(source) == "log"
    if is_loss_like and first is not second and not on_purpose and _only_added_up(node, users):
        warn_of_broadcast(shapes[position], shapes[1 - position], "this loss", node.place)


def _shapes(node: Node) -> list[Shape]:
    return [getattr(value, "shape", ()) for value in node.values[:2]]


def _only_added_up(node: Node, users: Users) -> bool:
    """Whether all the pairs are simply averaged. A kernel or a nearest match would do more."""
    pairs = node.values[-1].shape
    while node.values[-1].shape:
        following = set(users[node])
        if len(following) != 1:
            return False
        node = following.pop()
        is_total = node.primitive.name in ("sum", "mean") and not node.values[-1].shape
        if not is_total and node.primitive.name not in _ELEMENT_BY_ELEMENT:
            return False
        if len(node.edges) == 1 and _shapes(node) == [pairs, pairs]:
            return False  # each pair has a weight of its own
    return True


def loss_broadcasts(name: str, prediction: Tensor, target: Tensor) -> None:
    warn_of_broadcast(prediction._array.shape, target._array.shape, name, None)


def warn_of_broadcast(prediction: Shape, target: Shape, loss: str, place: Any) -> None:
    both = list(np.broadcast_shapes(prediction, target))
    fix = "`target.unsqueeze(-1)`" if len(prediction) > len(target) else "`target.squeeze(-1)`"
    warn(
        "broadcast in a loss",
        f"In {loss}, predictions of shape {list(prediction)} meet targets of shape "
        f"{list(target)}, which broadcasts to {both}: every prediction is compared with every "
        f"target, and the model learns only their mean. Give them one shape, as with {fix}.",
        place,
    )


def warn_that_class_weights_cancel() -> None:
    warn(
        "class weights cancel",
        "This loss divides by the sum of the class weights in the batch. In a batch of one row "
        "that cancels the row's weight, so the weights have no effect. Use larger batches, or "
        '`reduction="sum"`.',
    )
