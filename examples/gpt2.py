"""GPT-2 in ordinary PyTorch style: load published weights, and go on with a text.

Put model.safetensors, config.json, vocab.json and merges.txt from Hugging Face's model
distilbert/distilgpt2 in a folder. Then either line prints the same text:

    tinygrad-edu run examples/gpt2.py distilgpt2/model.safetensors "The gradient tells us"
    python examples/gpt2.py distilgpt2/model.safetensors "The gradient tells us"    # on PyTorch
"""

import argparse
import json
import math
import re
import unicodedata
from itertools import pairwise
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import nn


class Attention(nn.Module):
    """Each position takes a weighted mean of the positions up to itself, once for each head."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.c_attn = nn.Linear(width, 3 * width)
        self.c_proj = nn.Linear(width, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        batch, length, width = x.shape
        query, key, value = (
            part.view(batch, length, self.heads, -1).transpose(1, 2)
            for part in self.c_attn(x).split(width, dim=2)
        )
        scores = query @ key.transpose(2, 3) / math.sqrt(width // self.heads)
        positions = torch.arange(length)
        is_later = positions > positions[:, None]
        mixed = F.softmax(scores.masked_fill(is_later, -math.inf), dim=-1) @ value
        return self.c_proj(mixed.transpose(1, 2).reshape(batch, length, width))


class FeedForward(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.c_fc = nn.Linear(width, 4 * width)
        self.c_proj = nn.Linear(4 * width, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.c_proj(F.gelu(self.c_fc(x), approximate="tanh"))


class Block(nn.Module):
    def __init__(self, width: int, heads: int, eps: float) -> None:
        super().__init__()
        self.ln_1, self.attn = nn.LayerNorm(width, eps), Attention(width, heads)
        self.ln_2, self.mlp = nn.LayerNorm(width, eps), FeedForward(width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x + self.attn(self.ln_1(x))
        return x + self.mlp(self.ln_2(x))


class GPT2(nn.Module):
    """From tokens (batch, length) to the logits of each next one. The names are the file's."""

    def __init__(self, config: dict) -> None:
        super().__init__()
        width, heads, eps = config["n_embd"], config["n_head"], config["layer_norm_epsilon"]
        self.wte = nn.Embedding(config["vocab_size"], width)
        self.wpe = nn.Embedding(config["n_positions"], width)
        self.h = nn.ModuleList(Block(width, heads, eps) for _ in range(config["n_layer"]))
        self.ln_f = nn.LayerNorm(width, eps)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        x = self.wte(tokens) + self.wpe(torch.arange(tokens.size(1)))
        for block in self.h:
            x = block(x)
        return F.linear(self.ln_f(x), self.wte.weight)  # the embedding serves as the last layer

    @torch.no_grad()
    def generate(self, tokens: list[int], count: int) -> list[int]:
        """Append the likeliest next token, `count` times."""
        for _ in range(count):
            logits = self(torch.tensor([tokens[-self.wpe.num_embeddings :]]))
            tokens = [*tokens, logits[0, -1].argmax().item()]
        return tokens


def load_model(path: Path) -> GPT2:
    model = GPT2(json.loads(path.with_name("config.json").read_bytes()))
    saved = {name.removeprefix("transformer."): value for name, value in torch.load(path).items()}
    # The file keeps a linear layer's weight as (in, out), and nn.Linear as (out, in).
    for name, module in model.named_modules():
        if isinstance(module, nn.Linear):
            saved[f"{name}.weight"] = saved[f"{name}.weight"].T
    model.load_state_dict({name: saved[name] for name in model.state_dict()})
    return model.eval()


class Tokenizer:
    """Byte-pair encoding: split text into words, then join each word's bytes by learned rules."""

    WORD = re.compile(
        r"'(?:[stmd]|re|ve|ll)| ?[A-Za-z]+| ?\d+| ?[^\sA-Za-z\d]+|\s+(?!\S)|\s+", re.A
    )

    def __init__(self, folder: Path) -> None:
        self.ids = json.loads((folder / "vocab.json").read_bytes())
        self.pieces = {number: piece for piece, number in self.ids.items()}
        rules = (folder / "merges.txt").read_text(encoding="utf-8").splitlines()[1:]
        self.ranks = {tuple(rule.split()): rank for rank, rule in enumerate(rules)}
        # Those files write a byte that would be invisible as a letter from 256 on.
        hidden = [byte for byte in range(256) if byte == 32 or not chr(byte).isprintable()]
        self.to_letters = {byte: 256 + i for i, byte in enumerate(hidden)}
        self.to_bytes = dict(enumerate(hidden, start=256))

    def encode(self, text: str) -> list[int]:
        tokens = []
        for word in self.WORD.finditer("".join(map(ascii_of_same_kind, text))):
            data = text[word.start() : word.end()].encode()
            pieces = list(data.decode("latin-1").translate(self.to_letters))
            while known := [pair for pair in pairwise(pieces) if pair in self.ranks]:
                i = list(pairwise(pieces)).index(min(known, key=self.ranks.get))
                pieces[i : i + 2] = [pieces[i] + pieces[i + 1]]
            tokens += [self.ids[piece] for piece in pieces]
        return tokens

    def decode(self, tokens: list[int]) -> str:
        letters = "".join(self.pieces[token] for token in tokens)
        return letters.translate(self.to_bytes).encode("latin-1").decode(errors="replace")


def ascii_of_same_kind(character: str) -> str:
    """Python's `re` has no class for the letters of all scripts, so it is shown stand-ins."""
    if character.isascii():
        return character
    if character.isspace():
        return "\t"
    return {"L": "a", "N": "0"}.get(unicodedata.category(character)[0], "!")


def main() -> None:
    parser = argparse.ArgumentParser(description="Go on with a text, as GPT-2 finds likeliest.")
    parser.add_argument("weights", type=Path, help="model.safetensors, beside the other files")
    parser.add_argument("prompt", nargs="?", default="The gradient tells us")
    parser.add_argument("--tokens", type=int, default=20, help="how many to add")
    args = parser.parse_args()
    if not args.prompt:
        parser.error("the prompt is empty")
    tokenizer, model = Tokenizer(args.weights.parent), load_model(args.weights)
    print(tokenizer.decode(model.generate(tokenizer.encode(args.prompt), args.tokens)))


if __name__ == "__main__":
    main()
