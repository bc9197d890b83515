"""Compares an answer with the right one, and says in words what is wrong."""

import inspect
import os
from contextlib import suppress
from typing import Any

import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises.exercise import Exercise, Function, Named, on_tensors

_NOT_THE_STUDENTS = ("<exercise>", np.__path__[0] + os.sep, tg.__path__[0] + os.sep)


def heading(exercise: Exercise, inputs: Named, form: str) -> str:
    title = exercise.name if exercise.use else f"{exercise.name}({', '.join(inputs)})"
    how = f", given as {form}" if any(type(x) is np.ndarray for x in inputs.values()) else ""
    table = _table({f"{name} =": value for name, value in inputs.items()})
    return f"{title} is not right yet.\nThe smallest input that goes wrong{how}:\n\n{table}\n\n"


def compare(exercise: Exercise, inputs: Named, returned: Any) -> str:
    """What is wrong with the first result that is wrong, or "" if all are right."""
    right, yours = exercise.named(on_tensors(exercise.right, inputs)), exercise.named(returned)
    if returned is None:
        return "Your function returned None. Is its `return` missing?"
    if yours.keys() != right.keys():
        return f"Your function should return {len(right)} results: `return {', '.join(right)}`."
    name = next((name for name in right if not _same(yours[name], right[name])), None)
    if name is None:
        return ""
    hint = _slip(exercise, inputs, lambda wrong: _same(yours[name], exercise.named(wrong)[name]))
    table = _table({"right:": right[name], "yours:": yours[name]})
    return f"{name} is wrong:\n\n{table}\n\n{hint or _pattern(yours[name], right[name])}".rstrip()


def changed(inputs: Named, given: list[Any]) -> str:
    for (name, before), after in zip(inputs.items(), given, strict=True):
        if type(before) is np.ndarray and not _same(after, before):
            return (
                f"Your result is right, but your code changed {name}, which the caller still needs."
                f"\n`{name} *= 2` and `{name}[i] = 0` write into the input. Make a new array."
            )
    return ""


def misordered(exercise: Exercise, answer: Function) -> str:
    names = inspect.getfullargspec(answer).args if inspect.isfunction(answer) else []
    if names == exercise.input_names or sorted(names) != sorted(exercise.input_names):
        return ""
    return f"Your function must take its inputs in this order: {', '.join(exercise.input_names)}."


def raised(exercise: Exercise, inputs: Named, error: Exception) -> tuple[list[int], str]:
    """The instruction that each of the student's functions had reached, and the error as text."""
    places, lines, entry = [], [], error.__traceback__
    while entry:
        if not (at := inspect.getframeinfo(entry)).filename.startswith(_NOT_THE_STUDENTS):
            places.append(entry.tb_lasti)
            source = "".join(at.code_context or []).strip()
            lines.append(f"    in {at.function}, line {at.lineno}: {source}\n")
        entry = entry.tb_next
    text = f"It raised an error:\n\n{''.join(lines[-3:])}    {type(error).__name__}: {error}"
    hint = _slip(exercise, inputs, lambda wrong: wrong is type(error))
    return places, f"{text}\n\n{hint}".rstrip()


def _slip(exercise: Exercise, inputs: Named, matches: Function) -> str:
    for description, slip in exercise.slips:
        with suppress(RuntimeError, LookupError):  # this slip gives no such result on this input
            if matches(on_tensors(slip, inputs)):
                return f"Likely slip: {description}"
    return ""


def _pattern(returned: Any, value: Any) -> str:
    """What can be said of a wrong result that no named slip gives."""
    yours, right = _as_array(returned), _as_array(value)
    if right is None:
        return ""
    if yours is None:
        return f"It should be {'an array of numbers' if right.ndim else 'a number'}."
    if yours.shape != right.shape:
        return f"Its shape should be {right.shape}, but yours has the shape {yours.shape}."
    if not np.isfinite(yours).all():
        return "Yours holds nan or inf. Look for exp of a large number, log(0), or a division by 0."
    # One or two numbers are often a multiple of the right ones by chance.
    factor = np.vdot(yours, right) / np.vdot(right, right) if np.count_nonzero(right) > 2 else -1
    for hint, mended in [("has the wrong sign", -yours), ("is transposed", yours.T)]:
        if _same(mended, right):
            return f"Yours {hint}."
    is_multiple = factor and _same(yours / factor, right)
    return f"Yours is {factor:.4g} times the right answer." if is_multiple else ""


def _as_array(value: Any) -> Any:
    """A number, list, array or tensor as an array of floats. Anything else is None."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple):
        return np.array(float(value)) if isinstance(value, int | float) else None
    items = [_as_array(item) for item in value]
    shapes = {getattr(item, "shape", None) for item in items}
    return np.array(items) if len(shapes) <= 1 and None not in shapes else None


def _same(yours: Any, right: Any) -> bool:
    """Whether the two are equal but for rounding. The rounding of float32 is allowed."""
    a, b = _as_array(yours), _as_array(right)
    if a is None or b is None:
        return type(yours) is type(right) and b is None and yours == right
    return a.shape == b.shape and np.allclose(a, b, rtol=1e-4, atol=1e-5, equal_nan=True)


def _table(rows: Named) -> str:
    """Each value beside its label, with the rows of a matrix under each other."""
    width, lines = max(map(len, rows)) + 4, []
    for label, value in rows.items():
        text = repr(value)
        if not isinstance(value, tuple) and (array := _as_array(value)) is not None:
            text = np.array2string(array, 80, separator=", ", formatter={"all": "{:z.6g}".format})
        lines.append(f"{label:>{width}} " + text.replace("\n", "\n" + " " * (width + 1)))
    return "\n".join(lines)
