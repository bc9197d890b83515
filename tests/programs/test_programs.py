"""Programs as a course would write them give the same numbers here as on PyTorch.

That means within 1e-4 for the first step's loss and gradients in float32, and for the losses of
50 steps in float64. Over many steps in float32, rounding alone parts PyTorch from itself.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from tests.programs import recording

SCRIPTS = sorted((Path(__file__).parent / "scripts").glob("*.py"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_gives_pytorchs_numbers(torch, script):
    child = subprocess.run(
        [sys.executable, recording.__file__, script], capture_output=True, text=True
    )
    assert (child.returncode, child.stderr) == (0, "")
    ours, theirs = json.loads(child.stdout), recording.record(torch, script)

    assert_allclose(ours["first"]["losses"], theirs["first"]["losses"], rtol=1e-4)
    assert theirs["first"]["gradients"]
    for mine, other in zip(ours["first"]["gradients"], theirs["first"]["gradients"], strict=True):
        assert_allclose(mine, other, rtol=1e-4, atol=1e-5)

    assert len(theirs["whole"]["losses"]) >= 50
    assert_allclose(ours["whole"]["losses"], theirs["whole"]["losses"], rtol=1e-4)
    assert ours["whole"]["printed"] == theirs["whole"]["printed"]
