"""Attention with several heads, each of which can learn to look for something else."""

from typing import Any

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.errors import in_layer
from tinygrad_edu.core.observers.provenance import called
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device
from tinygrad_edu.nn import functional as F
from tinygrad_edu.nn import init
from tinygrad_edu.nn.functional.checks import require_layout
from tinygrad_edu.nn.functional.sequences.attention import additive, attention_weights
from tinygrad_edu.nn.modules.linear import Linear
from tinygrad_edu.nn.modules.module import Module
from tinygrad_edu.nn.modules.support.weights import optional_parameter
from tinygrad_edu.operations.arranging.joining import cat


class NonDynamicallyQuantizableLinear(Linear):
    """A plain `Linear`, under the name that PyTorch prints for attention's last layer."""


class MultiheadAttention(Module):
    """Projects queries, keys and values, lets each head attend with its share, and joins the heads.

    The inputs are [length, batch, embed_dim], or [batch, length, embed_dim] with `batch_first`.
    It returns the output and the attention weights. A mask of bools is True where it hides a key.

    >>> x = tg.randn(2, 5, 16)
    >>> output, weights = nn.MultiheadAttention(16, num_heads=4, batch_first=True)(x, x, x)
    >>> output.shape, weights.shape
    (torch.Size([2, 5, 16]), torch.Size([2, 5, 5]))
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        if min(embed_dim, num_heads) < 1:
            raise ValueError(f"embed_dim={embed_dim} and num_heads={num_heads} must be above 0.")
        if embed_dim % num_heads:
            raise AssertionError(
                f"embed_dim must be divisible by num_heads: {num_heads} heads cannot share "
                f"{embed_dim} features equally."
            )
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = kdim or embed_dim, vdim or embed_dim
        self.dropout, self.add_zero_attn, self.batch_first = dropout, add_zero_attn, batch_first
        alike = self.kdim == self.vdim == embed_dim  # then the three projections are one matrix
        for name, wanted, shape in [
            ("q_proj_weight", not alike, (embed_dim, embed_dim)),
            ("k_proj_weight", not alike, (embed_dim, self.kdim)),
            ("v_proj_weight", not alike, (embed_dim, self.vdim)),
            ("in_proj_weight", alike, (3 * embed_dim, embed_dim)),
            ("in_proj_bias", bias, (3 * embed_dim,)),
            ("bias_k", add_bias_kv, (1, 1, embed_dim)),
            ("bias_v", add_bias_kv, (1, 1, embed_dim)),
        ]:
            self.register_parameter(name, optional_parameter(wanted, shape, dtype, device))
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device, dtype)
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        fills: dict[int, Any] = {1: init.zeros_, 2: init.xavier_uniform_, 3: init.xavier_normal_}
        for parameter in self.parameters(recurse=False):
            fills[parameter.ndim](parameter)
        if self.out_proj.bias is not None:
            init.zeros_(self.out_proj.bias)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        self._check_inputs(query, key, value)
        if is_causal and attn_mask is None:
            raise RuntimeError(
                "is_causal only says what attn_mask is, so pass that too. Make it with "
                "`nn.Transformer.generate_square_subsequent_mask(length)`."
            )
        batched = query.ndim == 3
        q, k, v = (self._heads(x) for x in self._project(query, key, value))
        mask = self._mask(attn_mask, key_padding_mask, q, k, batched)
        if self.bias_k is not None:
            k, v, mask = _one_more_key(
                k, v, mask, self._heads(self.bias_k), self._heads(self.bias_v)
            )
        if self.add_zero_attn:
            k, v, mask = _one_more_key(k, v, mask, k.new_zeros(1), v.new_zeros(1))

        dropout, shown = self.dropout if self.training else 0.0, None
        if need_weights:
            weights = attention_weights(q, k, mask, dropout)
            mixed = called("heads", weights @ v)
            shown = called("mean_weights", weights.mean(1)) if average_attn_weights else weights
        else:
            mixed = F.scaled_dot_product_attention(q, k, v, mask, dropout)
        joined = called(
            "joined", mixed.permute(2, 0, 1, 3).flatten(2)
        )  # [length, batch, embed_dim]
        output = F.linear(joined, self.out_proj.weight, self.out_proj.bias)
        if not batched:
            return output[:, 0], None if shown is None else shown[0]
        return output.transpose(0, 1) if self.batch_first else output, shown

    def _project(self, *inputs: Tensor) -> list[Tensor]:
        weights = self.q_proj_weight, self.k_proj_weight, self.v_proj_weight
        if self.in_proj_weight is not None:
            weights = tuple(
                map(called, ("W_Q", "W_K", "W_V"), self.in_proj_weight.chunk(3), strict=True)
            )
        biases = [None] * 3 if self.in_proj_bias is None else self.in_proj_bias.chunk(3)
        return [
            called(name, F.linear(x, weight, called(f"b_{name}", bias)))
            for name, x, weight, bias in zip("QKV", inputs, weights, biases, strict=True)
        ]

    def _heads(self, x: Tensor) -> Tensor:
        """Give each head its share of the features: [batch, heads, length, head_dim]."""
        shares = x.unflatten(-1, (self.num_heads, self.head_dim))
        if x.ndim == 2:
            return shares.transpose(0, 1)[None]
        return shares.permute(0, 2, 1, 3) if self.batch_first else shares.permute(1, 2, 0, 3)

    def _mask(
        self, pairs: Tensor | None, padding: Tensor | None, q: Tensor, k: Tensor, batched: bool
    ) -> Tensor | None:
        """Both masks as one, to add to scores of [batch, heads, queries, keys]."""
        (batch, heads, queries, _), keys, mask = q.shape, k.shape[2], None
        if pairs is not None:
            expected = (batch * heads, queries, keys) if pairs.ndim == 3 else (queries, keys)
            self._require_mask("attn_mask", pairs, expected, RuntimeError)
            mask = additive(pairs, q.dtype, AssertionError)
            mask = mask.unflatten(0, (batch, heads)) if mask.ndim == 3 else mask
        if padding is not None:
            expected = (batch, keys) if batched else (keys,)  # type: ignore[assignment]
            self._require_mask("key_padding_mask", padding, expected, AssertionError)
            padding = additive(padding, q.dtype, AssertionError).reshape(batch, 1, 1, keys)
            mask = padding if mask is None else mask + padding
        return mask

    def _layout(self) -> str:
        return "batch, length, features" if self.batch_first else "length, batch, features"

    def _how_it_reads(self) -> str:
        return f"With batch_first={self.batch_first}, it reads its inputs as [{self._layout()}]."

    def _require_mask(
        self, name: str, mask: Tensor, shape: tuple[int, ...], error: type[Exception]
    ) -> None:
        if mask.shape != shape:
            found = f"Attention expects {name} of shape {list(shape)}, but got {list(mask.shape)}."
            raise error(in_layer(f"{found} {self._how_it_reads()}"))

    def _check_inputs(self, query: Tensor, key: Tensor, value: Tensor) -> None:
        for x, option in ((query, "embed_dim"), (key, "kdim"), (value, "vdim")):
            require_layout(x, "Attention", self._layout(), "length, features", error=AssertionError)
            if x.size(-1) != getattr(self, option):
                found = f"Attention has {option}={getattr(self, option)}, but got {list(x.shape)}."
                raise AssertionError(in_layer(f"{found} The last dimension must be that size."))
        axis = 0 if self.batch_first else 1
        same_batch = query.ndim == key.ndim and (
            key.ndim == 2 or query.size(axis) == key.size(axis)
        )
        if not same_batch or key.shape[:-1] != value.shape[:-1]:
            shapes = ", ".join(str(list(x.shape)) for x in (query, key, value))
            raise (AssertionError if same_batch else RuntimeError)(
                in_layer(
                    "Attention needs one batch size, and a value for each key, but the query, key "
                    f"and value are {shapes}. {self._how_it_reads()}"
                )
            )


def _one_more_key(
    k: Tensor, v: Tensor, mask: Tensor | None, key: Tensor, value: Tensor
) -> tuple[Tensor, Tensor, Tensor | None]:
    """Add a key that every query may look at."""
    shape = (*k.shape[:2], 1, k.shape[3])
    k, v = cat([k, key.expand(shape)], 2), cat([v, value.expand(shape)], 2)
    return k, v, None if mask is None else F.pad(mask, (0, 1))
