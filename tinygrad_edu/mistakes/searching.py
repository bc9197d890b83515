"""Ways to look around, once a cheap sign has shown."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import islice
from types import CodeType, FrameType
from typing import Any

from tinygrad_edu.core.base import TensorBase
from tinygrad_edu.core.node import Node
from tinygrad_edu.core.observers.provenance import Call, owners
from tinygrad_edu.explain.graph.variables import attributes_of, calling_frames

_MOST_NODES = 1000


def latest_nodes(root: Node | None) -> list[Node]:
    """The nodes behind a root, newest first, up to a limit that bounds the cost of a search."""
    queue, seen, found = [] if root is None else [(-root.order, root)], {root}, list[Node]()
    while queue and len(found) < _MOST_NODES:
        found.append(heappop(queue)[1])
        for edge in found[-1].edges:
            if isinstance(source := edge.source, Node) and source not in seen:
                seen.add(source)
                heappush(queue, (-source.order, source))
    return found


def leaves_behind(root: Node | None) -> list[Any]:
    sources = (edge.source for node in latest_nodes(root) for edge in node.edges)
    return [source for source in sources if isinstance(source, TensorBase)]


def source_at(node: Node, position: int) -> Any:
    """The node or leaf behind one input, or None if that needs no gradient."""
    return next((edge.source for edge in node.edges if edge.position == position), None)


def name_of(source: Any) -> str | None:
    return source.primitive.name if isinstance(source, Node) else None


def functions_around(node: Node) -> list[str]:
    return [owner.name for owner in owners(node.scope) if isinstance(owner, Call)]


def user_frames(most: int = 3) -> Iterator[FrameType]:
    return islice(calling_frames(), most)


def user_variables() -> Iterator[tuple[str, Any]]:
    """The tensors and lists of the calling code, with those that are attributes of its `self`."""
    for frame in user_frames():
        variables = dict(frame.f_locals)
        members = attributes_of(variables.get("self"))
        variables.update({f"self.{name}": value for name, value in members.items()})
        yield from ((n, v) for n, v in variables.items() if issubclass(type(v), TensorBase | list))


def mentions(code: CodeType, attribute: str) -> bool:
    """Whether some code, or a comprehension or function inside it, uses that name."""
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return attribute in code.co_names or any(mentions(part, attribute) for part in inner)
