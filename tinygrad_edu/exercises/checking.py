"""`check` runs an answer on larger and larger inputs, and stops at the first that goes wrong."""

import copy
import difflib
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises import course, feedback, own_autograd
from tinygrad_edu.exercises.exercise import Exercise, Function, Named, on_tensors

EXERCISES = {each.name: each for each in [*own_autograd.EXERCISES, *course.EXERCISES]}

# An answer may be written for any of these. Each makes a copy, which the answer is free to spoil.
_FORMS: dict[str, Function] = {"arrays": np.copy, "tensors": tg.tensor, "lists": np.ndarray.tolist}


class _Failure(NamedTuple):
    progress: tuple[float, ...]  # the case's number, and how far the student's code ran in it
    inputs: Named
    text: str
    error: Exception | None = None


def check(name: str | Exercise, answer: Function, *, picture: str | Path | None = None) -> None:
    """Test your function or class, and raise `AssertionError` if it is wrong.

    The error gives the smallest input that goes wrong, the right result, and the likely slip.
    Your answer gets NumPy arrays. If it raises an error on those, it gets tensors, and then lists.
    A notebook also shows a drawing of the right gradients, and `picture` saves that to a file.

    >>> tg.exercises.check("relu_backward", lambda grad, x: grad * (x > 0))
    relu_backward is right, on all 2 cases.
    """
    __tracebackhide__ = True  # pytest then points at the student's own line
    if not isinstance(name, str | Exercise) or not callable(answer):
        raise TypeError('Give the name, and then your function with no brackets: check("f", f).')
    if isinstance(name, str) and name not in EXERCISES:
        close = difflib.get_close_matches(name, EXERCISES) or EXERCISES
        raise ValueError(f"No exercise is called {name!r}. Choose from: {', '.join(close)}.")
    exercise, failures = EXERCISES[name] if isinstance(name, str) else name, []
    with tg.enable_grad(), tg.check_mistakes(False):
        for form in _FORMS:
            if not (failure := _first_failure(exercise, answer, form)):
                print(f"{exercise.name} is right, on all {len(exercise.cases)} cases.")
                return
            failures.append(failure)
            if not failure.error:
                break
        # The form in which the code ran furthest is the one that it was written for.
        _, inputs, text, error = max(failures, key=lambda failure: failure.progress)
        if isinstance(error, NotImplementedError) and not error.args:
            text = f"{exercise.name} is not written yet."
        elif hint := feedback.misordered(exercise, answer):
            text = hint
        elif exercise.graph and not error:
            text += "\n\n" + _draw(on_tensors(exercise.graph, inputs), picture)
    raise AssertionError(text)


def _first_failure(exercise: Exercise, answer: Function, form: str) -> _Failure | None:
    for number, case in enumerate(exercise.cases):
        inputs = dict(zip(exercise.input_names, case, strict=False))
        given = [_FORMS[form](x) if type(x) is np.ndarray else copy.deepcopy(x) for x in case]
        heading = feedback.heading(exercise, inputs, form)
        try:
            returned = exercise.use(answer, *given) if exercise.use else answer(*given)
        except Exception as error:
            places, text = feedback.raised(exercise, inputs, error)
            return _Failure((number, *places), inputs, heading + text, error)
        if text := feedback.compare(exercise, inputs, returned) or feedback.changed(inputs, given):
            return _Failure((number, np.inf), inputs, heading + text)
    return None


def _draw(tensors: Named, picture: str | Path | None) -> str:
    """Draw the right gradients if they can be seen somewhere, and say where."""
    ipython = sys.modules.get("IPython")
    if not picture and not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        return 'To see the right gradients on the graph, add picture="right.png" to check(...).'
    drawing = tg.draw([*tensors.values()][-1], names=tensors)
    if picture:
        return f"The right gradients are drawn in {drawing.save(picture)}."
    sys.modules["IPython.display"].display(drawing)
    return "The right gradients are drawn above."
