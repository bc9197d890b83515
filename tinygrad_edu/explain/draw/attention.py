"""Attention weights as maps: a row for each query, a column for each key, a map for each head."""

from collections.abc import Sequence

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.explain.draw.markup import FAINT, INK, SMALL_FONT, font, table
from tinygrad_edu.explain.formulas.numbers import caption_of
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex

_MOST_MAPS, _MOST_TOKENS, _MOST_WITH_NUMBERS = 8, 24, 8


def weights_in(graph: Graph) -> list[Vertex]:
    """By their numbers, so in any model: rows that sum to 1, and that go on to mix other rows."""
    found = []
    for vertex in graph.steps:
        weights, *others = [*vertex.operands.values()] or [vertex]
        assert vertex.node is not None
        is_a_product = len(others) == 1 and not vertex.node.primitive.elementwise
        mixes_rows = is_a_product and others[0].shape[-2:-1] == weights.shape[-1:]
        if mixes_rows and len(weights.shape) >= 2 and not others[0].origin.owned:
            # Dropout may stand between the softmax and the product.
            before = [weights, *(v for v in weights.operands.values() if v.shape == weights.shape)]
            found += [v for v in before if v.kind == "operation" and _has_shares(v.value)][-1:]
    return list(dict.fromkeys(found))


def _has_shares(value: Array | None) -> bool:
    if value is None or not value.size or value.shape[-1] < 2:
        return False
    return bool(value.min() >= 0 and np.allclose(value.sum(-1), 1, atol=1e-3))


def maps(graph: Graph, labels: Sequence[object] | None) -> str:
    """A table of the first example's maps, or "" if the graph has no attention."""
    found, cells = weights_in(graph), []
    if labels is not None:
        lengths = {length for vertex in found for length in vertex.shape[-2:]}
        if len(labels) not in lengths:
            have = (
                f"its attention is over {' or '.join(map(str, sorted(lengths)))} tokens"
                if found
                else "it shows no attention weights"
            )
            raise ValueError(f"labels has {len(labels)} tokens for this graph, but {have}.")
    for vertex in found:
        assert vertex.value is not None
        heads = (
            vertex.value[:1]
            if len(vertex.shape) > 3 or (len(vertex.shape) == 3 and not vertex.axes)
            else vertex.value
        )
        for index in np.ndindex(heads.shape[:-2]):
            axes = vertex.axes or ("example", "head")[: len(index)]
            title = [vertex.name, caption_of(index, heads.shape[:-2], axes)]
            cells.append(_map(heads[index], ", ".join(filter(None, title)), vertex.module, labels))
    if not cells:
        return ""
    note = "Attention in the first example. Each row is a query, and each column a key."
    note += f" The first {_MOST_MAPS} of {len(cells)} maps are shown." * (len(cells) > _MOST_MAPS)
    row = table(
        ["".join(f"<td>{cell}</td>" for cell in cells[:_MOST_MAPS])], 'border="0" cellpadding="8"'
    )
    return table([f"<td>{row}</td>", f"<td>{font(note, FAINT, SMALL_FONT)}</td>"])


def _map(weights: Array, title: str, module: str, labels: Sequence[object] | None) -> str:
    queries, keys = (
        [
            font(str(name), INK, SMALL_FONT)
            for name in (labels if labels is not None and len(labels) == n else range(n))
        ]
        for n in weights.shape
    )
    has_numbers = max(weights.shape) <= _MOST_WITH_NUMBERS
    rows = ["<td></td>" + "".join(f"<td>{key}</td>" for key in keys[:_MOST_TOKENS])]
    for query, shares in zip(queries[:_MOST_TOKENS], weights, strict=False):
        rows.append(
            f'<td align="right">{query}</td>'
            + "".join(_cell(x, has_numbers) for x in shares[:_MOST_TOKENS])
        )
    title += f", the first {_MOST_TOKENS} tokens" * (max(weights.shape) > _MOST_TOKENS)
    parts = [
        font(title, INK, SMALL_FONT, "b"),
        font(module, FAINT, SMALL_FONT - 2),
        table(rows, 'border="0" cellpadding="3"'),
    ]
    return table([f"<td>{part}</td>" for part in parts])


def _cell(share: float, has_number: bool) -> str:
    fill = "".join(f"{round(255 + (dark - 255) * min(share, 1)):02x}" for dark in (11, 92, 173))
    text = (
        font(f"{share:.2f}", "#ffffff" if share > 0.6 else INK, SMALL_FONT - 1)
        if has_number
        else ""
    )
    return f'<td bgcolor="#{fill}" width="{44 if has_number else 20}">{text}</td>'
