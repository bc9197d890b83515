import math
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.exercises.answers import WRONG, solution
from tinygrad_edu.exercises import Exercise, check
from tinygrad_edu.exercises.checking import EXERCISES

ROOT = Path(__file__).parents[2]


def complaint(*arguments, **options):
    with pytest.raises(AssertionError) as raised, np.errstate(all="ignore"):
        check(*arguments, **options)
    return str(raised.value)


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_and_each_wrong_answer_is_explained(name, capsys):
    check(name, solution(name))
    assert capsys.readouterr().out.startswith(f"{name} is right")
    assert len(WRONG[name]) >= 2
    messages = [complaint(name, solution(name, old, new)) for old, new, _ in WRONG[name]]
    for message, (*_, words) in zip(messages, WRONG[name], strict=True):
        assert words in message and message.isascii()
        assert not (words.endswith("is wrong") and "Likely slip" in message)
    for description, slip in EXERCISES[name].slips:
        assert description in "".join(messages) or slip() is OverflowError


@pytest.mark.parametrize("name", [name for name, each in EXERCISES.items() if not each.use])
def test_an_answer_in_float32_passes(name):
    def narrow(x):
        return np.float32(x) if isinstance(x, np.ndarray) and x.dtype.kind == "f" else x

    check(name, lambda *inputs: solution(name)(*map(narrow, inputs)))


def test_answers_in_plain_python_and_in_tensors_pass():
    def on_lists(rewards, gamma):
        if not rewards:
            return []
        later = on_lists(rewards[1:], gamma)
        return [rewards[0] + gamma * (later or [0])[0], *later]

    def on_tensors(grad, x):
        x.requires_grad_().softmax(dim=1).backward(grad)
        return x.grad

    check("discounted_returns", on_lists)
    with tg.no_grad():
        check("softmax_backward", on_tensors)


def test_any_topological_order_passes():
    def other_order(value):
        below = [each for parent in value.parents[::-1] for each in other_order(parent)]
        return iter(dict.fromkeys([*below, value]))

    check("topological_order", other_order)


def test_a_failure_shows_the_smallest_input_and_both_results():
    lines = complaint("shared_values", solution("shared_values", *WRONG["shared_values"][0][:2]))
    wanted = ["program = 'c = a + a'", "a = 3", "a.grad is wrong:", "right: 2", "yours: 1"]
    assert [line for line in map(str.strip, lines.splitlines()) if line in wanted] == wanted


def test_an_error_is_reported_for_the_form_that_the_answer_was_written_in():
    def on_tensors(grad, x):
        p = x.softmax(1)
        return p * (grad - (grad * p).sum(3))

    message = complaint("softmax_backward", on_tensors)
    assert "given as tensors" in message and ".sum(3))\n    IndexError" in message
    assert "checking.py" not in message


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda scores: None, "`return` missing"),
        (lambda scores: "0.5", "should be an array of numbers"),
        (lambda scores: [[0.5], [0.2, 0.3]], "should be an array of numbers"),
        (lambda scores: {"p": scores}, "should be an array of numbers"),
        (lambda scores: scores * 1j, "should be an array of numbers"),
        (lambda scores: [], "has the shape (0,)"),
        (lambda scores: 0.5, "has the shape ()"),
        (lambda: 0, "takes 0 positional arguments"),
        (lambda scores: (lambda f: f(f))(lambda f: f(f)), "RecursionError"),
        (lambda z: [[math.exp(x) / sum(map(math.exp, row)) for x in row] for row in z], "largest"),
    ],
)
def test_an_odd_answer_is_an_assertion_error_that_names_the_cause(answer, words):
    assert words in complaint("softmax", answer)


def test_an_answer_that_spoils_its_input_does_not_spoil_the_exercise():
    assert "is wrong" in complaint("softmax", lambda scores: scores.fill(7) or scores)
    assert "7" not in complaint("softmax", lambda scores: scores)


def test_a_misuse_of_check_is_not_marked_as_a_wrong_answer():
    with pytest.raises(ValueError, match="Choose from: softmax"):
        check("sofmax", abs)
    for arguments in [(abs, "softmax"), ("softmax", np.ones(2))]:
        with pytest.raises(TypeError, match="no brackets"):
            check(*arguments)


def test_a_teacher_declares_an_exercise():
    scaled = Exercise("scale(x, by) -> y", lambda x, by: by * x, [(np.arange(1.0, 4), 2.0)])
    check(scaled, lambda x, by: [by * each for each in x])
    assert "Yours is 0.5 times the right answer." in complaint(scaled, lambda x, by: x)


@pytest.mark.parametrize("name", ["shared_values", "linear_backward"])
def test_the_right_gradients_are_saved_or_shown_in_a_notebook(name, tmp_path, monkeypatch):
    wrong, path, shown = solution(name, *WRONG[name][0][:2]), tmp_path / "right.svg", []
    assert "picture=" in complaint(name, wrong)
    assert str(path) in complaint(name, wrong, picture=path)
    notebook = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=None))
    monkeypatch.setitem(sys.modules, "IPython", notebook)
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=shown.append))
    assert "drawn above" in complaint(name, wrong)
    assert [drawing._repr_svg_() for drawing in shown] == [path.read_text(encoding="utf-8")]


def test_checking_needs_nothing_that_a_browser_lacks():
    program = """if True:
        import subprocess, sys, threading
        sys.modules.update(dict.fromkeys(["matplotlib", "safetensors", "PIL", "pygraphviz"]))
        subprocess.Popen.__init__ = threading.Thread.start = None
        import tinygrad_edu as tg
        assert "tinygrad_edu.exercises" not in sys.modules
        for name in tg.exercises.checking.EXERCISES:
            try:
                tg.exercises.check(name, lambda *inputs: 0)
            except AssertionError:
                print(name)
    """
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == list(EXERCISES), done.stderr


def test_the_manual_lists_every_exercise_and_shows_a_real_message(capsys):
    page = (ROOT / "docs" / "exercises.md").read_text(encoding="utf-8")
    rows = "".join(line for line in page.splitlines() if line.startswith("|"))
    assert set(EXERCISES) <= set(re.findall(r"`(\w+)`", rows))
    exec(re.findall(r"(?s)```python\n(.*?)```", page)[0], {})
    assert f"```text\n{capsys.readouterr().out}```" in page
