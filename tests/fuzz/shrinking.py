"""Make a failing program as small as it can be, and print it as a script."""

import re

from tests.fuzz.comparing import WEIGHED, attempt, compare, loss_line
from tests.fuzz.programs import made_by, namespace, variables_in

NUMBER = re.compile(r"-?\b(inf|nan|\d+\.\d+(e.\d+)?)\b(?!=)")
HEADER = """\
from math import inf, nan
import tinygrad_edu as torch  # or: import torch
F = torch.nn.functional"""


def shrink(torch, lines):
    """Take simpler programs for as long as one of them disagrees in the same way."""
    found = compare(torch, lines)
    while True:
        for simpler in filter(is_whole, simpler_programs(torch, lines)):
            again = compare(torch, simpler, stepper="stepper" in found.what)
            if again is not None and again.what == found.what:
                lines, found = simpler, again
                break
        else:
            return lines, found


def is_whole(lines):
    return {made_by(line) for line in lines} >= set(variables_in(" ".join(lines)))


def simpler_programs(torch, lines):
    values = namespace(torch)
    for at in reversed(range(len(lines))):
        yield lines[:at] + lines[at + 1 :]
    for at, line in enumerate(lines):
        attempt(exec, line, values)
        for other in simpler_lines(line, values):
            yield [*lines[:at], other, *lines[at + 1 :]]


def simpler_lines(line, values):
    name = made_by(line)
    if name in values and len(variables_in(line)) > 1:  # the result itself, in place of its making
        value = values[name]
        made = f"tensor({value.tolist()}" if value.numel() else f"zeros({tuple(value.shape)}"
        tracked = ", requires_grad=True" * value.requires_grad
        yield f"{name} = torch.{made}, dtype={value.dtype}{tracked})"
    for needless in ("with torch.no_grad(): ", ", requires_grad=True"):
        if needless in line:
            yield line.replace(needless, "")
    numbers = [number for number in NUMBER.finditer(line) if number[0] != "1.0"]
    half = len(numbers) // 2
    for run in [numbers[:half], numbers[half:]] * (half > 1) + [[number] for number in numbers]:
        start, end = run[0].start(), run[-1].end()
        yield line[:start] + NUMBER.sub("1.0", line[start:end]) + line[end:]


def as_script(torch, lines, found):
    values = namespace(torch)
    for line in lines:
        attempt(exec, line, values)
    if found.line in lines:
        ending = [f"print({variables_in(found.line)[0]})"]
    else:
        leaves = [f"{name}.grad" for name in map(made_by, lines) if name and values[name].is_leaf]
        walk = f"print(*torch.Backprop(loss, expand={'expanded' in found.what}))"
        ending = [WEIGHED, loss_line(lines, values), *[walk] * ("stepper" in found.what)]
        ending += ["loss.backward()", f"print({', '.join(leaves)})"]
    return "\n".join([*(f"# {line}" for line in str(found).splitlines()), HEADER, *lines, *ending])
