"""Every worksheet passes with its solutions put in, and no exercise passes without an answer."""

import ast
import re
from pathlib import Path

import pytest

from tinygrad_edu.exercises.checking import EXERCISES

EXAMPLES = Path(__file__).parents[2] / "examples"
AUTOGRAD = EXAMPLES / "your_own_autograd.py"
WORKSHEETS = {path.parent.name: path for path in sorted(EXAMPLES.glob("*/exercises.py"))}
WORKSHEETS["your_own_autograd"] = AUTOGRAD


def statements(path):
    return ast.parse(path.read_text(encoding="utf-8")).body


def is_blank(statement):
    return "raise NotImplementedError" in ast.unparse(statement)


def solutions(name):
    found = statements(EXAMPLES / "solutions" / f"{name}.py")
    return {each.name: each for each in found if isinstance(each, ast.FunctionDef | ast.ClassDef)}


def run(name, unanswered=None):
    """Run a worksheet with a solution in each blank, and return its variables."""
    answers = solutions(name)
    helpers = [answer for answer in answers.values() if isinstance(answer, ast.FunctionDef)]
    filled = [
        answers[each.name] if is_blank(each) and each.name != unanswered else each
        for each in statements(WORKSHEETS[name])
    ]
    exec(compile(ast.Module(helpers + filled), WORKSHEETS[name], "exec"), variables := {})
    return variables


@pytest.mark.parametrize("name", [name for name in WORKSHEETS if name[0].isdigit()])
def test_the_solutions_pass_and_each_exercise_reports_it(name, capsys):
    run(name)
    assert len(capsys.readouterr().out.splitlines()) >= len(solutions(name)) >= 3


@pytest.mark.parametrize("name", WORKSHEETS)
def test_a_worksheet_stops_at_any_blank(name):
    for blank in filter(is_blank, statements(WORKSHEETS[name])):
        with pytest.raises((AssertionError, NotImplementedError), match=r"not written yet|^$"):
            run(name, unanswered=blank.name)


def test_the_students_own_engine_reads_digits():
    assert run(AUTOGRAD.stem)["accuracy"] > 0.93


def test_the_finished_engine_is_short_and_is_what_the_worksheet_builds():
    finished = solutions(AUTOGRAD.stem)
    given = {each.name: each for each in statements(AUTOGRAD) if hasattr(each, "name")}
    for name in finished.keys() & given.keys():
        assert is_blank(given[name]) or ast.dump(given[name]) == ast.dump(finished[name])
    source = (EXAMPLES / "solutions" / AUTOGRAD.name).read_text(encoding="utf-8")
    assert "tinygrad_edu" not in source
    assert len([line for line in source.splitlines() if line]) <= 110


def test_every_group_has_a_worksheet_and_every_exercise_is_set():
    groups = {path.name for path in EXAMPLES.glob("[0-9]*") if any(path.glob("*.py"))}
    assert groups <= WORKSHEETS.keys()
    text = "".join(path.read_text(encoding="utf-8") for path in WORKSHEETS.values())
    assert sorted(re.findall(r'check\("(\w+)"', text)) == sorted(EXERCISES)
