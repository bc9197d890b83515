"""Write one nest of loops as Python source."""

from tinygrad_edu.compiler.passes.layouts import Access
from tinygrad_edu.compiler.program import in_terms_of_n
from tinygrad_edu.core.base import Shape

_COUNTERS = "ijklmpqr"


class Nest:
    """Loops over a shape. Axes that every access runs through in order become a single loop."""

    def __init__(self, shape: Shape, all_strides: list[Shape], backward: bool = False) -> None:
        axes = [axis for axis, size in enumerate(shape) if size != 1]
        self.axes: list[int] = []  # the innermost axis of each loop
        self.lengths: list[int] = []
        for axis in axes[::-1] if backward else axes:
            if self.axes and all(s[self.axes[-1]] == s[axis] * shape[axis] for s in all_strides):
                self.axes[-1], self.lengths[-1] = axis, self.lengths[-1] * shape[axis]
            else:
                self.axes.append(axis)
                self.lengths.append(shape[axis])

    def position(self, access: Access) -> str:
        steps = [access.strides[axis] for axis in self.axes]
        terms = [
            counter if step == 1 else f"{counter} * {in_terms_of_n(step)}"
            for counter, step in zip(_COUNTERS, steps, strict=False)
            if step
        ]
        return " + ".join(terms + [in_terms_of_n(access.offset)] * bool(access.offset)) or "0"

    def around(self, body: list[str], first: int = 0, last: int | None = None) -> list[str]:
        """The loops from `first` up to `last`, around the lines of `body`."""
        for depth in reversed(range(len(self.axes))[first:last]):
            head = f"for {_COUNTERS[depth]} in range({in_terms_of_n(self.lengths[depth])}):"
            body = [head, *indented(body)]
        return body


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" if line else line for line in lines]
