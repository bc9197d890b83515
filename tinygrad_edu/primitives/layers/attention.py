"""How well each query matches each key, as one node."""

from typing import Any

from tinygrad_edu.core.base import Shape, Value
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.primitives.matrices import matmul, same_dtype

_HEADS = ("example", "head")


def _scaled(product: str, more: str = "") -> Any:
    """A formula that says ``/ √d``, where the scale is the usual one."""

    def formula(q_shape: Shape, scale: float) -> str:
        is_usual = abs(scale**2 * q_shape[-1] - 1) < 1e-9 and scale > 0
        return product + (f" / √{q_shape[-1]}" if is_usual else " · {scale}") + more

    return formula


@primitive(
    notation=_scaled("{q} @ {k}ᵀ", " + {mask}"),
    axes={"q": _HEADS},
    promote=lambda values: [*same_dtype(values[:2]), *values[2:]],
    fused=True,
)
def attention_scores(q: Value, k: Value, mask: Value, scale: float) -> Value:
    """[..., queries, d] and [..., keys, d] give [..., queries, keys]."""
    scores = matmul(q * scale, k.mT)
    return scores if mask is None else scores + mask


@attention_scores.rule("q", formula=_scaled("{grad} @ {k}"))
def _(grad: Value, k: Value, scale: float) -> Value:
    return matmul(grad, k) * scale


@attention_scores.rule("k", formula=_scaled("{grad}ᵀ @ {q}"))
def _(grad: Value, q: Value, scale: float) -> Value:
    return matmul(grad.mT, q) * scale


@attention_scores.rule("mask", formula="{grad} · 1")
def _(grad: Value) -> Value:
    return grad


@attention_scores.on_failure
def _(q: Value, k: Value, mask: Value, scale: float) -> str:
    masked = "" if mask is None else f", under a mask of {list(mask.shape)}"
    return (
        f"queries of shape {list(q.shape)} do not go with keys of {list(k.shape)}{masked}. Their "
        "last sizes must be equal, and a mask must broadcast to [..., queries, keys]."
    )
