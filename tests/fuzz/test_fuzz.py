"""A quick run of the random programs, and checks that it can fail."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.fuzz import differences
from tests.fuzz.comparing import compare
from tests.fuzz.operations import FAMILIES
from tests.fuzz.running import disagreements
from tinygrad_edu.core.base import Version
from tinygrad_edu.primitives import arithmetic, comparison, reductions

LEAF = "v0 = torch.tensor([2.0, 2.0, -1.0], requires_grad=True)"


@pytest.mark.parametrize("first", range(0, 1000, 250))
def test_random_programs_agree(torch, first):
    tally = Counter()
    scripts = list(disagreements(torch, range(first, first + 250), tally))
    assert not scripts, "\n\n".join(scripts)
    assert tally["gradients"] > 125 and tally["second derivatives"] > 15 and tally["errors"] > 15


def test_each_difference_that_may_pass_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "coverage.md").read_text(encoding="utf-8")
    assert [topic for topic in differences.TOPICS if f"\n| {topic} |" not in page] == []
    assert {known.topic for known in differences.KNOWN} <= set(differences.TOPICS)


def test_each_method_with_an_in_place_form_is_tried():
    """By that name, or by another for the same function."""
    words = set(re.findall(r"\w+", str(FAMILIES)))
    tried = {getattr(tg.Tensor, word, None) for word in words}
    methods = [name for name in vars(tg.Tensor) if f"{name}_" in vars(tg.Tensor)]
    untried = {name for name in methods if getattr(tg.Tensor, name) not in tried}
    assert untried == {"bernoulli", "requires_grad", "swapaxes", "true_divide"}


def test_a_wrong_rule_is_found_and_shrunk_to_a_script(torch, monkeypatch, capsys):
    monkeypatch.setattr(arithmetic.sub.rules[1], "function", lambda grad: grad)
    script = next(disagreements(torch, range(1000), Counter()))
    assert len(re.findall(r"^v\d+ ", script, re.MULTILINE)) <= 5
    printed = []
    for package in ("tinygrad_edu", "torch"):
        exec(script.replace("import tinygrad_edu", f"import {package}"), {})
        printed.append(capsys.readouterr().out)
    assert printed[0] != printed[1]


@pytest.mark.parametrize(
    ("owner", "name", "fault", "lines", "what"),
    [
        (comparison.maximum, "forward", np.fmax, ["v1 = v0.maximum(v0.log())"], "values"),
        (arithmetic.add, "promote", None, ["v1 = v0 + v0.long()"], "dtype"),
        (reductions.amax.rules[0], "function", lambda g, x, *_: x, ["v1 = v0.max()"], "gradient"),
        (Version, "mark_written", lambda *_: None, ["v1 = v0.exp()", "v1 += 1"], "gradient"),
        (arithmetic.exp, "forward", np.linalg.inv, ["v1 = v0.exp()"], "error"),
        (comparison.clamp, "fused", True, ["v1 = v0.clamp(0, 2)"], "expanded stepper"),
    ],
)
def test_each_kind_of_fault_is_seen(torch, monkeypatch, owner, name, fault, lines, what):
    assert compare(torch, [LEAF, *lines]) is None
    monkeypatch.setattr(owner, name, fault)
    assert compare(torch, [LEAF, *lines]).what.startswith(what)
