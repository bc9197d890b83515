"""examples/gpt2.py on tiny random weights: the same file runs here and on PyTorch."""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.compat.scripts import RUNNER, python, under_alias

EXAMPLE = Path(__file__).parents[2] / "examples" / "gpt2.py"
LETTERS = [chr(code) for code in [*range(33, 127), *range(161, 173), *range(174, 324)]]
RULES = ["h e", "Ġ t", "Ġt he", "' s", "e Ġ"]  # Ġ is a space
PIECES = [*LETTERS, *(rule.replace(" ", "") for rule in RULES)]
CONFIG = {"n_embd": 12, "n_head": 3, "n_layer": 2, "n_positions": 8, "layer_norm_epsilon": 1e-5}


@pytest.fixture
def example(torch):
    return runpy.run_path(EXAMPLE)


@pytest.fixture
def weights(torch, example, tmp_path):
    """A model's files, laid out as the published ones are."""
    from safetensors.torch import save_file

    config = CONFIG | {"vocab_size": len(PIECES)}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "vocab.json").write_text(json.dumps({piece: i for i, piece in enumerate(PIECES)}))
    (tmp_path / "merges.txt").write_text("\n".join(["#version: 0.2", *RULES]), encoding="utf-8")
    torch.manual_seed(0)
    state = {
        f"transformer.{name}": torch.randn(value.shape[:: -1 if ".c_" in name else 1])
        for name, value in example["GPT2"](config).state_dict().items()
    }
    state["transformer.h.0.attn.bias"] = torch.ones(1, 1, 8, 8)
    state["transformer.wte.weight"][94:256] = 0  # or the text would be bytes that all print alike
    state["transformer.wpe.weight"] *= 10  # or it would be one token over and over
    save_file(state, tmp_path / "model.safetensors")
    return tmp_path / "model.safetensors"


def test_the_logits_are_pytorchs(torch, example, weights):
    tokens = [[5, 258, 7, 7, 100], [1, 2, 3, 4, 5]]
    source = f"""
        import pathlib, runpy, torch
        model = runpy.run_path({str(EXAMPLE)!r})["load_model"](pathlib.Path("model.safetensors"))
        print(model(torch.tensor({tokens})).tolist())
        """
    (ours,) = under_alias(weights.parent, source)
    theirs = example["load_model"](weights)(torch.tensor(tokens)).detach()
    np.testing.assert_allclose(json.loads(ours), theirs, atol=1e-4, rtol=1e-4)


def test_the_text_is_pytorchs(example, weights, monkeypatch, capsys):
    command = [str(EXAMPLE), str(weights), "in the", "--tokens", "12"]
    monkeypatch.setattr(sys, "argv", command)
    example["main"]()
    theirs = capsys.readouterr().out
    assert python("-c", RUNNER, *command) == (0, theirs, "")
    assert theirs.startswith("in the") and len(set(theirs[6:])) > 2


def test_the_tokenizer_joins_within_words_and_loses_nothing(example, weights):
    tokenizer = example["Tokenizer"](weights.parent)
    assert [PIECES[i] for i in tokenizer.encode("he's e the")] == ["he", "'s", "Ġ", "e", "Ġthe"]
    text = "naïve 狗 ½\xad\xa0 \n\t🙂 "
    assert tokenizer.decode(tokenizer.encode(text)) == text
