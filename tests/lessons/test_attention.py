import math
import re

import pytest

import tinygrad_edu as tg


def test_each_query_learns_to_find_its_key(lesson):
    run = lesson("14_attention/1_attention_by_hand.py")
    assert run.weights_before.max() < 0.4
    assert run.weights[range(6), run.asked_for].min() > 0.97
    assert tg.allclose(run.answers, run.V[run.asked_for], atol=0.1)
    assert tg.allclose(run.ours, run.answers, atol=1e-5)


def test_with_no_mask_a_model_copies_and_cannot_write(lesson):
    run = lesson("14_attention/2_causal_mask.py")
    assert run.agrees
    assert run.on_whole_texts["No mask"] < 0.2 and run.when_writing["No mask"] > 1.5
    assert run.looks_at["No mask"].diagonal(1).mean() > 0.5
    assert run.when_writing["Causal mask"] == pytest.approx(run.on_whole_texts["Causal mask"], 1e-4)
    assert math.log(2) < run.when_writing["Causal mask"] < 0.8


def test_the_tiny_gpt_writes_new_stories_that_make_sense(lesson):
    run = lesson("14_attention/3_tiny_gpt.py")
    assert run.agrees
    assert len(run.sensible) >= 90 and len(run.new) >= 60
    story = "Bo lost a red hat and a dog took the red hat to "
    assert re.fullmatch(run.plot, story + "Bo") and not re.fullmatch(run.plot, story + "Ada")
