"""Loss tensors that are kept, each with its whole graph."""

import weakref
from typing import Any

from tinygrad_edu.core.base import TensorBase
from tinygrad_edu.core.node import Node
from tinygrad_edu.mistakes.records import Recent
from tinygrad_edu.mistakes.searching import latest_nodes, user_variables
from tinygrad_edu.mistakes.warning import warn

_KEPT_IN_A_ROW = 3
_WHY = "keeps every step's graph alive, so memory grows for as long as the loop runs"


def check_losses_are_freed(recent: Recent, root: Node) -> None:
    """By the next backward pass, the last loss has normally lost its variable and is gone."""
    earlier = recent.loss_nodes
    if earlier and earlier[-1]() is None:
        earlier.clear()
    if len(earlier) == _KEPT_IN_A_ROW:
        kept = {ref() for ref in earlier}
        earlier.clear()
        if all(node is not None and _is_an_earlier_step(node, root) for node in kept):
            _find_keeper(kept)
    earlier.append(weakref.ref(root))


def _is_an_earlier_step(loss: Node, root: Node) -> bool:
    """Losses that were all computed before the first of them went backward are one step's."""
    return loss.released and loss.place == root.place and loss.walked_at < root.order


def unscaled(root: Node) -> Node:
    """The loss behind ``loss / 4``, since that is the one that a total would hold."""
    source = root.edges[0].source
    is_scaling = root.primitive.name in ("div", "mul") and len(root.edges) == 1
    return source if is_scaling and isinstance(source, Node) else root


def _find_keeper(kept: set[Any]) -> None:
    for name, value in user_variables():
        if isinstance(value, TensorBase) and value._node and not value._node.released:
            if kept.issubset(latest_nodes(value._node)):
                fix = f"Add the number alone: `{name} += loss.item()`."
                message = f"`{name}` is a running total of loss tensors. It {_WHY}. {fix}"
                warn("losses kept", message, value._node.place)
                return
        elif type(value) is list and kept <= {
            getattr(x, "_node", 0) for x in value[-8:] if isinstance(x, TensorBase)
        }:
            fix = f"Keep the number alone: `{name}.append(loss.item())`."
            warn("losses kept", f"`{name}` is a list of loss tensors. It {_WHY}. {fix}")
            return
