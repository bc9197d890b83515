"""docs/mistakes.md shows the real message of each wrong program, and a fix that is quiet."""

import re
from pathlib import Path

import pytest

from tests.mistakes.programs import SET_UP, run, version

PAGE = (Path(__file__).parents[2] / "docs" / "mistakes.md").read_text(encoding="utf-8")
CASES = re.findall(r"### (.*)\n\n```diff\n([^`]*)```\n\n```text\n((?s:.*?))```", PAGE)


def test_the_page_shows_the_set_up_and_has_a_program_under_each_heading():
    assert SET_UP.split() == re.search(r"(?s)```python\n(import numpy.*?)```", PAGE)[1].split()
    assert len(CASES) == PAGE.count("### ")


@pytest.mark.parametrize("diff, shown", [case[1:] for case in CASES], ids=[c[0] for c in CASES])
def test_the_message_is_real_and_the_fix_works(diff, shown):
    try:
        ((_, line, message),) = run(version(diff, "-"))
        found = f"at: {line} MistakeWarning: {message}"
    except Exception as error:
        found = f"{type(error).__name__}: {error}"
    assert found.split() == shown.split()
    assert run(version(diff, "+")) == []
