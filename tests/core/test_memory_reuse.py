"""In a fresh process, the large temporaries of a step reuse the memory of the last one."""

import platform
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import resource, tinygrad_edu as tg
x = tg.ones(400, 400, requires_grad=True)
for step in range(13):
    if step == 3:
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    x.grad = None
    tg.nn.functional.layer_norm(x, [400]).mean().backward()
print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it is about glibc's malloc")
def test_ten_steps_ask_the_system_for_fewer_pages_than_two_arrays_fill():
    root = Path(__file__).parents[2]
    pages = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=root)
    assert int(pages) * 4096 < 2 * 400 * 400 * 4
