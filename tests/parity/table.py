"""The table of PyTorch names, and the machinery that runs an entry on both frameworks.

Each ``table_*.py`` beside this file holds a dict ``TABLE``, from a name such as ``"nn.Linear"`` or
``"Tensor.add_"`` to a list of snippets. A snippet is Python source whose last line is an
expression. It sees ``torch``, ``nn``, ``F``, ``optim``, ``np`` and the methods of `Inputs`.
Its value is compared, and so are the gradients that it sends to every input and parameter.
"""

import ast
import importlib
import textwrap
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Raises(NamedTuple):
    """A snippet that must fail on both sides, with this type of exception."""

    error: type[Exception] | tuple[type[Exception], ...]
    source: str


NO_GPU = AssertionError, RuntimeError  # from PyTorch's CPU build, and from its CUDA build


def load_table():
    table = {}
    for path in sorted(Path(__file__).parent.glob("table_*.py")):
        for name, snippets in importlib.import_module(f"tests.parity.{path.stem}").TABLE.items():
            table.setdefault(name, []).extend(snippets)
    return table


class Inputs:
    """Makes the same inputs for either framework, without touching its random stream."""

    def __init__(self, framework):
        self.framework, self.random, self.leaves = framework, np.random.default_rng(0), []

    def between(self, low, high, *shape):
        """Floats in a range. They are no leaf themselves, so they may be changed in place."""
        values = self.random.uniform(low, high, shape)
        leaf = self.framework.tensor(values, dtype=self.framework.float32, requires_grad=True)
        self.leaves.append(leaf)
        return leaf.clone()

    def x(self, *shape):
        return self.between(-2, 2, *shape)

    def positive(self, *shape):
        return self.between(0.5, 2, *shape)

    def ints(self, high, *shape):
        return self.framework.tensor(self.random.integers(0, high, shape))

    def mask(self, *shape):
        return self.ints(2, *shape) == 1

    def run(self, module, *args, **kwargs):
        """A module's printed form, its output, and its state_dict after the call."""
        output = module(*args, **kwargs)
        self.leaves += [parameter for parameter in module.parameters() if parameter.requires_grad]
        return repr(module), output, module.state_dict()


def outcome(framework, source):
    """What a snippet gives, as plain data: (its value, the gradients of its inputs)."""
    inputs = Inputs(framework)
    names = {name: getattr(inputs, name) for name in vars(Inputs) if not name.startswith("_")}
    nn = framework.nn
    names |= {"torch": framework, "nn": nn, "F": nn.functional, "optim": framework.optim, "np": np}
    *statements, last = ast.parse(textwrap.dedent(source)).body
    framework.manual_seed(0)
    exec(compile(ast.Module(statements, []), "<snippet>", "exec"), names)
    value = eval(compile(ast.Expression(last.value), "<snippet>", "eval"), names)

    results = []
    described = _describe(framework, value, results)
    terms = [(y * _weights(framework, y)).sum() for y in results if y.requires_grad]
    if terms:
        sum(terms).backward()
    gradients = [
        np.zeros(tuple(leaf.shape)) if leaf.grad is None else leaf.grad.detach().double().numpy()
        for leaf in inputs.leaves
    ]
    return described, gradients


def _weights(framework, like):
    return framework.tensor(np.cos(np.arange(like.numel()) + 0.5)).reshape(like.shape)


def _describe(framework, value, tensors):
    if isinstance(value, framework.Tensor):
        tensors.append(value)
        return ["Tensor", str(value.dtype), value.requires_grad, value.detach().numpy().copy()]
    if isinstance(value, framework.nn.Module):
        return [repr(value), _describe(framework, value.state_dict(), tensors)]
    if isinstance(value, dict):
        return ["dict", *([key, _describe(framework, v, tensors)] for key, v in value.items())]
    if isinstance(value, tuple | list):
        kind = "list" if isinstance(value, list) else "tuple"
        return [kind, *(_describe(framework, item, tensors) for item in value)]
    if isinstance(value, framework.dtype | framework.device):
        return repr(value)
    assert value is None or isinstance(value, str | int | float | np.ndarray | np.generic), (
        f"a snippet must give tensors or plain values, not {type(value)}"
    )
    return value


def assert_same(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert isinstance(ours, list | tuple) and len(ours) == len(theirs), f"{ours} != {theirs}"
        for mine, other in zip(ours, theirs, strict=True):
            assert_same(mine, other)
    elif isinstance(theirs, float | np.ndarray):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5, strict=True)
    else:
        assert (type(ours), ours) == (type(theirs), theirs)
