"""The Python blocks of the pages on saving and on scripts run as they stand."""

import re
from pathlib import Path

import pytest

from tests.compat.scripts import python


@pytest.mark.parametrize(
    ("page", "file"), [("saving.md", "whole.pt"), ("running-scripts.md", "crops.png")]
)
def test_the_blocks_run(tmp_path, page, file):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    source = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    assert python("-c", source, cwd=tmp_path) == (0, "", "")
    assert (tmp_path / file).exists()
