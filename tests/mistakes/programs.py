"""Programs written as diffs: the wrong one has the `-` lines, and its corrected twin the `+`."""

import linecache
import textwrap
import warnings
from itertools import count

import tinygrad_edu as tg

SET_UP = """
import numpy as np
import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F

tg.manual_seed(0)
X, y, labels = tg.randn(20, 4), tg.randn(20, 1), tg.randint(0, 3, (20,))

def train(model, loss_of, optimizer=None, steps=5):
    optimizer = optimizer or optim.SGD(model.parameters(), lr=0.1)
    for _ in range(steps):
        optimizer.zero_grad()
        loss_of(model(X)).backward()
        optimizer.step()

def mse(output):
    return F.mse_loss(output, y)

def cross_entropy(output):
    return F.cross_entropy(output, labels)
"""

_numbers = count()


def version(diff, sign):
    lines = textwrap.dedent(diff).strip("\n").splitlines()
    return "\n".join(line[2:] for line in lines if line[:1] in ("", " ", sign)) + "\n"


def run(source, set_up=SET_UP):
    """The MistakeWarnings of a program, as (kind, the line that it points at, message)."""
    names, path = {}, f"/programs/{next(_numbers)}/train.py"
    exec(compile(set_up, f"{path}.set_up", "exec"), names)
    linecache.cache[path] = len(source), None, source.splitlines(keepends=True), path
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        try:
            exec(compile(source, path, "exec"), names)
        except Exception as error:
            error.warnings = [str(warning.message) for warning in caught]
            raise
        finally:
            names.clear()
    return [
        (w.message.kind, linecache.getline(w.filename, w.lineno).strip(), str(w.message))
        for w in caught
        if w.category is tg.MistakeWarning
    ]
