"""A checkpointing run in a process of its own, killed at some moment."""

import random
import subprocess
import sys
import time

import pytest

import tinygrad_edu as tg
from tests.training import killed_run


@pytest.mark.parametrize("seed", range(3))
def test_a_killed_run_resumes_to_the_bits_of_an_unbroken_one(tmp_path, seed):
    path, chance = tmp_path / "run.safetensors", random.Random(seed)
    command = [sys.executable, killed_run.__file__, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        for _ in range(chance.randrange(1, killed_run.EPOCHS // 2)):
            assert child.stdout.readline()
        time.sleep(chance.uniform(0, 0.01))
        child.kill()
    assert tg.load(path)["history"]["train_loss"]
    assert killed_run.train(path) == killed_run.train(None)
