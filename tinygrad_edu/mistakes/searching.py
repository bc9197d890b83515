"""Ways to look around, once a cheap sign has shown."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from heapq import heappop, heappush
from types import CodeType, FrameType
from typing import Any

from tinygrad_edu.core.base import TensorBase
from tinygrad_edu.core.node import Node
from tinygrad_edu.core.provenance import Call, is_ours, owners

_MOST_NODES = 1000


def latest_nodes(root: Node | None) -> list[Node]:
    """The nodes behind a root, newest first, up to a limit that bounds the cost of a search."""
    queue, seen, found = [] if root is None else [(-root.order, root)], {root}, list[Node]()
    while queue and len(found) < _MOST_NODES:
        found.append(heappop(queue)[1])
        for _, source, _, _ in found[-1].edges:
            if isinstance(source, Node) and source not in seen:
                seen.add(source)
                heappush(queue, (-source.order, source))
    return found


def leaves_behind(root: Node | None) -> list[Any]:
    sources = (edge[1] for node in latest_nodes(root) for edge in node.edges)
    return [source for source in sources if isinstance(source, TensorBase)]


def source_at(node: Node, position: int) -> Any:
    """The node or leaf behind one input, or None if that needs no gradient."""
    return next((source for at, source, _, _ in node.edges if at == position), None)


def name_of(source: Any) -> str | None:
    return source.primitive.name if isinstance(source, Node) else None


def functions_around(node: Node) -> list[str]:
    return [owner.name for owner in owners(node.scope) if isinstance(owner, Call)]


def user_frames(most: int = 3) -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and most:
        if not is_ours(frame.f_code):
            yield frame
            most -= 1
        frame = frame.f_back


def user_variables() -> Iterator[tuple[str, Any]]:
    """The tensors and lists of the calling code, with those that are attributes of its `self`."""
    for frame in user_frames():
        variables = _variables_of(frame)
        with suppress(AttributeError):  # this way of asking runs none of the user's code
            members = dict(object.__getattribute__(variables.get("self"), "__dict__"))
            variables.update({f"self.{name}": value for name, value in members.items()})
        yield from ((n, v) for n, v in variables.items() if issubclass(type(v), TensorBase | list))


def _variables_of(frame: FrameType) -> dict[str, Any]:
    variables, code = dict(frame.f_locals), frame.f_code
    # Before Python 3.13, asking leaves a copy on a function's frame, which would keep the values
    # alive. Empty it, unless the function holds it too, from `locals()`.
    is_copy = sys.version_info < (3, 13) and code.co_flags & inspect.CO_OPTIMIZED
    if is_copy and sys.getrefcount(frame.f_locals) == 2:
        copy = frame.f_locals
        for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
            copy.pop(name, None)
    return variables


def mentions(code: CodeType, attribute: str) -> bool:
    """Whether some code, or a comprehension or function inside it, uses that name."""
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return attribute in code.co_names or any(mentions(part, attribute) for part in inner)
