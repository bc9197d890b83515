"""Attention: each query takes a mix of the values, by how well it matches their keys."""

import math

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.core.observers.provenance import called
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.nn.functional.checks import layer
from tinygrad_edu.nn.functional.regularization import dropout
from tinygrad_edu.operations.making.creation import full, zeros
from tinygrad_edu.primitives.layers.attention import attention_scores


def causal_mask(queries: int, keys: int, dtype: dtypes.dtype | None) -> Tensor:
    """Added to the scores, it hides from each query the keys that come after it."""
    return full((queries, keys), -math.inf, dtype=dtype).triu(1)


def additive(hidden: Tensor, dtype: dtypes.dtype, error: type[Exception]) -> Tensor:
    """A mask to add to the scores: -inf where a mask of bools is True. Floats stay as they are."""
    if hidden.is_floating_point():
        return hidden.to(dtype)
    if hidden.dtype is not dtypes.bool:
        raise error(in_layer(f"A mask holds bools or floats, not {hidden.dtype}. Use `.bool()`."))
    return zeros(hidden.shape, dtype=dtype).masked_fill(hidden, -math.inf)


def attention_weights(
    query: Tensor, key: Tensor, mask: Tensor | None, dropout_p: float, scale: float | None = None
) -> Tensor:
    """``softmax(query @ keyᵀ · scale + mask)``: how much each query takes of each value."""
    scale = 1 / math.sqrt(query.size(-1)) if scale is None else scale
    if mask is not None and not mask.requires_grad:
        called("mask", mask)
    scores = called("scores", apply(attention_scores, query, key, mask, float(scale)))
    return dropout(called("weights", scores.softmax(-1)), dropout_p)


@layer
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """``softmax(query @ keyᵀ / √size + mask) @ value``, for inputs of [..., length, size].

    A mask of bools is True where a query may look: the reverse of `MultiheadAttention`'s. A query
    that may look nowhere gives zeros. With `enable_gqa`, several query heads share a key head.

    >>> keys, values = tg.tensor([[9.0, 0.0], [0.0, 9.0]]), tg.tensor([[1.0], [2.0]])
    >>> F.scaled_dot_product_attention(tg.tensor([[0.0, 9.0], [0.0, 0.0]]), keys, values)
    tensor([[2.0000],
            [1.5000]])
    """
    if enable_gqa:
        key, value = (x.repeat_interleave(query.size(-3) // x.size(-3), -3) for x in (key, value))
    mask = causal_mask(query.size(-2), key.size(-2), query.dtype) if is_causal else None
    if attn_mask is None:
        return called("heads", attention_weights(query, key, mask, dropout_p, scale) @ value)
    given = ~attn_mask if attn_mask.dtype is dtypes.bool else attn_mask
    given = additive(given, query.dtype, RuntimeError)
    mask = given if mask is None else mask + given
    sees_any = (mask != -math.inf).any(-1, keepdim=True)
    weights = attention_weights(query, key, mask.masked_fill(~sees_any, 0), dropout_p, scale)
    return called("heads", weights @ value) * called("sees_a_key", sees_any)
