"""The vision transformer (Dosovitskiy et al., 2020): an image as a sequence of patches."""

from collections import OrderedDict
from collections.abc import Mapping
from functools import partial
from typing import Any

from tinygrad_edu import cat, empty, nn, zeros
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.vision.models.weights import define, published
from tinygrad_edu.compat.vision.transforms import InterpolationMode

_norm = partial(nn.LayerNorm, eps=1e-6)


class MLPBlock(nn.Sequential):
    """Two linear layers, which act on each patch by itself."""

    def __init__(self, in_dim: int, mlp_dim: int, dropout: float) -> None:
        first, second = nn.Linear(in_dim, mlp_dim), nn.Linear(mlp_dim, in_dim)
        super().__init__(first, nn.GELU(), nn.Dropout(dropout), second, nn.Dropout(dropout))
        for layer in (first, second):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.normal_(layer.bias, std=1e-6)


class EncoderBlock(nn.Module):
    """``x + attention(norm(x))``, and then ``x + mlp(norm(x))``."""

    def __init__(
        self,
        num_heads: int,
        hidden_dim: int,
        mlp_dim: int,
        dropout: float,
        attention_dropout: float,
    ) -> None:
        super().__init__()
        self.num_heads, self.ln_1 = num_heads, _norm(hidden_dim)
        self.self_attention = nn.MultiheadAttention(
            hidden_dim, num_heads, attention_dropout, batch_first=True
        )
        self.dropout, self.ln_2 = nn.Dropout(dropout), _norm(hidden_dim)
        self.mlp = MLPBlock(hidden_dim, mlp_dim, dropout)

    def forward(self, input: Tensor) -> Tensor:
        normed = self.ln_1(input)
        attended, _ = self.self_attention(normed, normed, normed, need_weights=False)
        x = input + self.dropout(attended)
        change: Tensor = self.mlp(self.ln_2(x))
        return x + change


class Encoder(nn.Module):
    """Adds a learned vector for each position, and runs the blocks."""

    def __init__(
        self,
        seq_length: int,
        num_layers: int,
        num_heads: int,
        hidden_dim: int,
        mlp_dim: int,
        dropout: float,
        attention_dropout: float,
    ) -> None:
        super().__init__()
        self.pos_embedding = nn.Parameter(empty(1, seq_length, hidden_dim).normal_(std=0.02))
        self.dropout, self.layers = nn.Dropout(dropout), nn.Sequential()
        for number in range(num_layers):
            block = EncoderBlock(num_heads, hidden_dim, mlp_dim, dropout, attention_dropout)
            self.layers.add_module(f"encoder_layer_{number}", block)
        self.ln = _norm(hidden_dim)

    def forward(self, input: Tensor) -> Tensor:
        return self.ln(self.layers(self.dropout(input + self.pos_embedding)))


class VisionTransformer(nn.Module):
    """A learned class token joins the patches, and the head reads what it has gathered."""

    def __init__(
        self,
        image_size: int,
        patch_size: int,
        num_layers: int,
        num_heads: int,
        hidden_dim: int,
        mlp_dim: int,
        dropout: float = 0.0,
        attention_dropout: float = 0.0,
        num_classes: int = 1000,
    ) -> None:
        super().__init__()
        if image_size % patch_size:  # AssertionError is what torchvision raises
            raise AssertionError(f"Patches of {patch_size} pixels do not fill {image_size}.")
        self.image_size, self.patch_size, self.num_classes = image_size, patch_size, num_classes
        self.hidden_dim, self.mlp_dim = hidden_dim, mlp_dim
        self.seq_length = (image_size // patch_size) ** 2 + 1
        self.conv_proj = nn.Conv2d(3, hidden_dim, patch_size, stride=patch_size)
        self.class_token = nn.Parameter(zeros(1, 1, hidden_dim))
        self.encoder = Encoder(
            self.seq_length, num_layers, num_heads, hidden_dim, mlp_dim, dropout, attention_dropout
        )
        self.heads = nn.Sequential(OrderedDict(head=nn.Linear(hidden_dim, num_classes)))
        nn.init.trunc_normal_(self.conv_proj.weight, std=(3 * patch_size**2) ** -0.5)
        for parameter in (self.conv_proj.bias, *self.heads.parameters()):
            nn.init.zeros_(parameter)

    def _process_input(self, x: Tensor) -> Tensor:
        """From images, [N, 3, height, width], to their patches, [N, patches, hidden_dim]."""
        if x.ndim != 4 or x.shape[2:] != (self.image_size, self.image_size):
            raise AssertionError(
                f"This model takes images of shape [N, 3, {self.image_size}, {self.image_size}], "
                f"but got {list(x.shape)}. Prepare them with `weights.transforms()`."
            )
        return self.conv_proj(x).flatten(2).transpose(1, 2)

    def forward(self, x: Tensor) -> Tensor:
        tokens = cat([self.class_token.expand(len(x), -1, -1), self._process_input(x)], dim=1)
        logits: Tensor = self.heads(self.encoder(tokens)[:, 0])
        return logits

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Also takes the older names that the MLP's layers have in the published files."""
        renamed = {
            key.replace(".mlp.linear_1.", ".mlp.0.").replace(".mlp.linear_2.", ".mlp.3."): value
            for key, value in state_dict.items()
        }
        return super().load_state_dict(renamed, *args, **kwargs)


def _base_16(image_size: int = 224, **settings: Any) -> VisionTransformer:
    return VisionTransformer(image_size, 16, 12, 12, 768, 3072, **settings)


_bicubic = partial(published, interpolation=InterpolationMode.BICUBIC)

vit_b_16, ViT_B_16_Weights = define(
    "ViT_B_16",
    partial(_base_16),
    lambda weights: {"image_size": weights.transforms().crop_size[0]},
    V1=published("vit_b_16-c867db91"),
    SWAG_E2E_V1=_bicubic("vit_b_16_swag-9ac1b537", crop=384, resize=384),
    SWAG_LINEAR_V1=_bicubic("vit_b_16_lc_swag-4e70ced5", resize=224),
)
