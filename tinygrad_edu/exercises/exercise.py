"""What an exercise declares: its inputs, the right answer, and the usual slips."""

import inspect
import math
import random
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import tinygrad_edu as tg

type Function = Callable[..., Any]
type Named = dict[str, Any]
type Cases = Sequence[tuple[Any, ...]]
type Slip = tuple[str, Function]


class Exercise:
    """An exercise for `check`. Its functions name the inputs that they need, and get tensors.

    Args:
        signature: the name, the inputs and the results, as in ``"divide(a, b) -> whole, rest"``.
        right: computes the right results.
        cases: the inputs to try, from the smallest to the largest.
        slips: pairs of a usual mistake's description and a function that makes that mistake.
            Where there are several results, that function returns a dict of the wrong ones.
            If the mistake ends in an error, it returns the class of that error.
    """

    use: Function | None = None  # gets the results from an answer that is not simply called
    graph: Function | None = None  # gives the right graph's named tensors, the result last

    def __init__(self, signature: str, right: Function, cases: Cases, *slips: Slip) -> None:
        self.signature, self.right, self.cases, self.slips = signature, right, cases, slips
        call, _, results = signature.partition("->")
        self.name, *self.input_names = re.findall(r"\w+", call)
        self.result_names = re.findall(r"\w+", results)

    def through(self, use: Function) -> Exercise:
        """Get the results as ``use(answer, *inputs)``, as for an answer that is a class."""
        self.use = use
        return self

    def named(self, returned: Any) -> Named:
        """Give each result its name. The dict is empty if there are too few or too many."""
        names = self.result_names
        if len(names) == 1:
            return {names[0]: returned}
        if isinstance(returned, tuple | list) and len(returned) == len(names):
            return dict(zip(names, returned, strict=True))
        return returned if isinstance(returned, dict) else {}


class Backward(Exercise):
    """Asks for the gradients of `forward`, so our own `backward` knows the right answer.

    The input `grad` is the upstream gradient, and a result `grad_x` is the gradient of `x`.
    `forward` returns a tensor, or a dict that names its steps for the drawing, the result last.
    """

    def __init__(self, signature: str, forward: Function, cases: Cases, *slips: Slip) -> None:
        super().__init__(signature, self._gradients, cases, *slips)
        self.forward, self.graph = forward, self._graph
        self.leaves = [name.removeprefix("grad_") for name in self.result_names]

    def _graph(self, grad: Any, **inputs: Any) -> Named:
        inputs |= {name: leaf(inputs[name]) for name in self.leaves}
        made = on_tensors(self.forward, inputs)
        *_, out = (made := made if isinstance(made, dict) else {"out": made}).values()
        out.backward(tg.as_tensor(grad, dtype=tg.float64))
        return {name: x for name, x in inputs.items() if tg.is_tensor(x)} | made

    def _gradients(self, **inputs: Any) -> Any:
        tensors = self._graph(**inputs)
        gradients = [tensors[name].grad for name in self.leaves]
        return gradients if len(gradients) > 1 else gradients[0]


def on_tensors(function: Function, inputs: Named) -> Any:
    """Call one of an exercise's own functions, with the inputs that it names."""
    spec = inspect.getfullargspec(function)
    chosen = {name: x for name, x in inputs.items() if spec.varkw or name in spec.args}
    return function(**{k: tg.tensor(x) if type(x) is np.ndarray else x for k, x in chosen.items()})


def leaf(value: Any) -> tg.Tensor:
    return tg.as_tensor(value, dtype=tg.float64).clone().requires_grad_()


def numbers(*shapes: tuple[int, ...]) -> tuple[Any, ...]:
    """An array of easy numbers for each shape. 0 and 1 would hide a missing factor."""
    easy, stream = [-3.0, -1.5, -0.5, 0.25, 0.75, 2.0, 2.5, 4.0], random.Random(str(shapes))
    count = sum(map(math.prod, shapes))
    drawn = iter([x for _ in range(count // 8 + 1) for x in stream.sample(easy, 8)])
    return tuple(np.fromiter(drawn, float, math.prod(shape)).reshape(shape) for shape in shapes)
