"""examples/README.md is a true and complete table of contents."""

import re
import runpy
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
CONTENTS = (EXAMPLES / "README.md").read_text(encoding="utf-8")
SCRIPTS = sorted(path.relative_to(EXAMPLES) for path in EXAMPLES.rglob("*.py"))
LESSONS = [script for script in SCRIPTS if script.match("[0-9]*/[0-9]*.py")]
# test_worksheets.py finds and runs these.
WORKSHEETS = ("*/exercises.py", "solutions/*.py")
LARGEST_PICTURE = 60_000  # bytes


def test_every_script_is_listed():
    assert [script for script in SCRIPTS if f"]({script.as_posix()})" not in CONTENTS] == []


@pytest.mark.parametrize("script", LESSONS, ids=Path.as_posix)
def test_a_lesson_is_listed_with_its_own_question(script):
    cell, title, *_ = (EXAMPLES / script).read_text(encoding="utf-8").splitlines()
    assert cell == "# %% [markdown]" and title.endswith("?")
    assert f"]({script.as_posix()}) | {title.removeprefix('# # ')} |" in CONTENTS


def test_every_script_has_a_test():
    tests = [path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("test_*.py")]

    def is_tested(script):
        return any(f'{script.name}"' in test and script.parent.name in test for test in tests)

    others = [script for script in SCRIPTS if not any(map(script.match, WORKSHEETS))]
    assert [script for script in others if not is_tested(script)] == []


def test_every_link_leads_somewhere():
    links = re.findall(r"\]\((.*?)\)", CONTENTS)
    assert [link for link in links if not (EXAMPLES / link).exists()] == []


def test_every_group_has_a_small_picture():
    for group in {script.parent.name for script in LESSONS}:
        assert f"](pictures/{group}.png)" in CONTENTS
        assert (EXAMPLES / "pictures" / f"{group}.png").stat().st_size < LARGEST_PICTURE


@pytest.mark.usefixtures("lesson")  # so that no figure is shown
def test_the_pictures_can_be_made_again(tmp_path):
    maker = runpy.run_path(str(EXAMPLES / "make_pictures.py"))
    chosen = [Path(path) for path in maker["LESSONS"]]
    assert set(chosen) <= set(LESSONS)
    assert {path.parent for path in chosen} == {script.parent for script in LESSONS}
    for with_a_figure_or_drawing in (maker["LESSONS"][0], maker["LESSONS"][3]):
        made = maker["make_picture"](with_a_figure_or_drawing, tmp_path)
        with Image.open(made) as picture:
            assert picture.width > 600 and len(picture.getcolors()) > 20
        assert made.stat().st_size < LARGEST_PICTURE
