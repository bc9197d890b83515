"""A checkpointing run in a process of its own, killed at some moment."""

import os
import random
import subprocess
import sys
import time

import pytest

import tinygrad_edu as tg
from tests.training import killed_run


@pytest.mark.parametrize("seed", range(int(os.environ.get("KILLS", "4"))))
def test_a_killed_run_resumes_to_the_bits_of_an_unbroken_one(tmp_path, seed):
    path, chance = tmp_path / "run.safetensors", random.Random(seed)
    kind = "compiled" if seed % 2 else "plain"
    command = [sys.executable, killed_run.__file__, path, kind]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        for _ in range(chance.randrange(1, killed_run.EPOCHS // 2)):
            assert child.stdout.readline()
        time.sleep(chance.uniform(0, 0.01))
        child.kill()
    assert len(tg.load(path)["history"]["train_loss"])
    assert killed_run.train(path, kind) == killed_run.train(None, kind)
