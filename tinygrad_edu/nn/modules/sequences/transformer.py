"""The Transformer of "Attention Is All You Need", without its embeddings.

Inputs are [length, batch, d_model], or [batch, length, d_model] with `batch_first`. The masks are
those of `MultiheadAttention`, and an `is_causal` only says what the mask that is given holds.
"""

import copy
from collections.abc import Callable
from typing import ClassVar

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.errors import in_layer, require_tensor
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device, require_cpu
from tinygrad_edu.nn import functional as F
from tinygrad_edu.nn import init
from tinygrad_edu.nn.functional.sequences.attention import causal_mask
from tinygrad_edu.nn.modules.containers import ModuleList
from tinygrad_edu.nn.modules.dropout import Dropout
from tinygrad_edu.nn.modules.linear import Linear
from tinygrad_edu.nn.modules.module import Module
from tinygrad_edu.nn.modules.normalization import LayerNorm
from tinygrad_edu.nn.modules.sequences.attention import MultiheadAttention

type Step = Callable[[Tensor], Tensor]


class _TransformerLayer(Module):
    """Steps of attention and then an MLP. Each step's result is added to its input."""

    _attentions: ClassVar[list[str]]

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | Step = F.relu,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        require_cpu(device)
        for name in self._attentions:
            attention = MultiheadAttention(
                d_model, nhead, dropout, bias, batch_first=batch_first, dtype=dtype
            )
            self.add_module(name, attention)
        self.linear1 = Linear(d_model, dim_feedforward, bias, dtype=dtype)
        self.dropout = Dropout(dropout)
        self.linear2 = Linear(dim_feedforward, d_model, bias, dtype=dtype)
        steps = range(1, len(self._attentions) + 2)
        for step in steps:
            self.add_module(
                f"norm{step}", LayerNorm(d_model, layer_norm_eps, True, bias, dtype=dtype)
            )
        for step in steps:
            self.add_module(f"dropout{step}", Dropout(dropout))
        if isinstance(activation, str) and activation not in ("relu", "gelu"):
            raise RuntimeError(
                f"activation must be 'relu', 'gelu' or a function, not {activation!r}."
            )
        self.activation = getattr(F, activation) if isinstance(activation, str) else activation
        self.norm_first = norm_first

    def _add(self, x: Tensor, step: Step, norm: Step, dropout: Step) -> Tensor:
        return x + dropout(step(norm(x))) if self.norm_first else norm(x + dropout(step(x)))

    def _feed_forward(self, x: Tensor) -> Tensor:
        out: Tensor = self.linear2(self.dropout(self.activation(self.linear1(x))))
        return out


def _attend(
    attention: Module, to: Tensor | None, mask: Tensor | None, padding: Tensor | None, causal: bool
) -> Step:
    """The step that attends `to` another sequence, or else to its own input."""

    def step(x: Tensor) -> Tensor:
        keys = x if to is None else to
        masks = {"attn_mask": mask, "key_padding_mask": padding, "is_causal": causal}
        out: Tensor = attention(x, keys, keys, need_weights=False, **masks)[0]
        return out

    return step


class TransformerEncoderLayer(_TransformerLayer):
    """Self-attention and an MLP. `norm_first` puts each layer norm before its step, as GPT does.

    >>> nn.TransformerEncoderLayer(16, nhead=4, batch_first=True)(tg.randn(2, 5, 16)).shape
    torch.Size([2, 5, 16])
    """

    _attentions: ClassVar = ["self_attn"]

    def forward(
        self,
        src: Tensor,
        src_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> Tensor:
        look_around = _attend(self.self_attn, None, src_mask, src_key_padding_mask, is_causal)
        x = self._add(src, look_around, self.norm1, self.dropout1)
        return self._add(x, self._feed_forward, self.norm2, self.dropout2)


class TransformerDecoderLayer(_TransformerLayer):
    """Self-attention, attention to the encoder's output (the `memory`), and an MLP."""

    _attentions: ClassVar = ["self_attn", "multihead_attn"]

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        tgt_is_causal: bool = False,
        memory_is_causal: bool = False,
    ) -> Tensor:
        require_tensor(memory, "A decoder, as its memory,")
        look_back = _attend(self.self_attn, None, tgt_mask, tgt_key_padding_mask, tgt_is_causal)
        recall = _attend(
            self.multihead_attn, memory, memory_mask, memory_key_padding_mask, memory_is_causal
        )
        x = self._add(tgt, look_back, self.norm1, self.dropout1)
        x = self._add(x, recall, self.norm2, self.dropout2)
        return self._add(x, self._feed_forward, self.norm3, self.dropout3)


class _Stack(Module):
    def __init__(self, layer: Module, num_layers: int, norm: Module | None) -> None:
        super().__init__()
        self.layers = ModuleList(copy.deepcopy(layer) for _ in range(num_layers))
        self.num_layers, self.norm = num_layers, norm

    def _run(self, x: Tensor, *args: Tensor, **masks: Tensor | bool | None) -> Tensor:
        for layer in self.layers:
            x = layer(x, *args, **masks)
        return x if self.norm is None else self.norm(x)


class TransformerEncoder(_Stack):
    """Copies of `encoder_layer`, one after another. The last two options tune PyTorch's speed."""

    def __init__(
        self,
        encoder_layer: Module,
        num_layers: int,
        norm: Module | None = None,
        enable_nested_tensor: bool = True,
        mask_check: bool = True,
    ) -> None:
        super().__init__(encoder_layer, num_layers, norm)

    def forward(
        self,
        src: Tensor,
        mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: bool | None = None,
    ) -> Tensor:
        return self._run(
            src, src_mask=mask, src_key_padding_mask=src_key_padding_mask, is_causal=bool(is_causal)
        )


class TransformerDecoder(_Stack):
    """Copies of `decoder_layer`, one after another."""

    def __init__(self, decoder_layer: Module, num_layers: int, norm: Module | None = None) -> None:
        super().__init__(decoder_layer, num_layers, norm)

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        tgt_is_causal: bool | None = None,
        memory_is_causal: bool = False,
    ) -> Tensor:
        return self._run(
            tgt,
            memory,
            tgt_mask=tgt_mask,
            memory_mask=memory_mask,
            tgt_key_padding_mask=tgt_key_padding_mask,
            memory_key_padding_mask=memory_key_padding_mask,
            tgt_is_causal=bool(tgt_is_causal),
            memory_is_causal=memory_is_causal,
        )


class Transformer(Module):
    """An encoder that reads `src`, and a decoder that continues `tgt` while it looks at that."""

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | Step = F.relu,
        custom_encoder: Module | None = None,
        custom_decoder: Module | None = None,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: Device = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
        block = d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps
        options = *block, batch_first, norm_first, bias, device, dtype
        norm = LayerNorm(d_model, layer_norm_eps, True, bias, device, dtype)
        if custom_encoder is None:
            layer: Module = TransformerEncoderLayer(*options)
            custom_encoder = TransformerEncoder(layer, num_encoder_layers, copy.deepcopy(norm))
        if custom_decoder is None:
            layer = TransformerDecoderLayer(*options)
            custom_decoder = TransformerDecoder(layer, num_decoder_layers, norm)
        self.encoder, self.decoder = custom_encoder, custom_decoder
        for parameter in self.parameters():
            if parameter.ndim > 1:
                init.xavier_uniform_(parameter)

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Tensor | None = None,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        src_is_causal: bool | None = None,
        tgt_is_causal: bool | None = None,
        memory_is_causal: bool = False,
    ) -> Tensor:
        for x in (src, tgt):
            require_tensor(x, "Transformer")
            if x.size(-1) != self.d_model:
                found = f"Transformer has d_model={self.d_model}, but got shape {list(x.shape)}."
                raise RuntimeError(in_layer(f"{found} Token ids need an nn.Embedding first."))
        memory = self.encoder(src, src_mask, src_key_padding_mask, src_is_causal)
        masks = tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask
        out: Tensor = self.decoder(tgt, memory, *masks, tgt_is_causal, memory_is_causal)
        return out

    @staticmethod
    def generate_square_subsequent_mask(
        sz: int, device: Device = None, dtype: dtypes.dtype | None = None
    ) -> Tensor:
        """The mask that hides from each position those after it.

        >>> nn.Transformer.generate_square_subsequent_mask(2)
        tensor([[0., -inf],
                [0., 0.]])
        """
        require_cpu(device)
        return causal_mask(sz, sz, dtype)
