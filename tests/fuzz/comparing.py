"""Run a program on both frameworks, a line at a time, and find where they first disagree."""

import re
import warnings
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

import tinygrad_edu as tg
from tests.fuzz import differences
from tests.fuzz.programs import array_of, compiled, is_write, made_by, namespace, variables_in
from tinygrad_edu.core.base import tick

TOLERANCE = {"float32": 2e-4, "float64": 1e-7}  # as a share of the largest element, or of 1
# Far enough from 1 to round in other ways, and too near it to excuse a rule that ignores `grad`.
SCALES = [1 + step * 1.37e-5 for step in range(9)]
WEIGHED = "weighed = lambda x: x @ (2 + torch.arange(len(x)) % 7 / 4).to(x.dtype)"


@dataclass
class Disagreement(Exception):
    what: str
    line: str
    ours: Any
    theirs: Any

    def __str__(self):
        other = "backward()" if "stepper" in self.what else "PyTorch"
        return f"{self.what} at `{self.line}`\nours: {self.ours!r}\n{other}: {self.theirs!r}"


class Ended(Exception):
    """Both sides refused a line, or they parted in a documented way. Nothing more can be told."""


def compare(torch, lines, seen=None, stepper=True):
    """The first disagreement that is no documented difference, or None.

    The set `seen` gets what was compared, and the topics of the differences that were met.
    """
    seen = set() if seen is None else seen
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        # Where only PyTorch has lost a value to a write, have it save copies. Then it can still
        # say whether our gradient is right.
        copying = torch.autograd.graph.saved_tensors_hooks(
            lambda x: x.detach().clone(), lambda x: x
        )
        for saving in (nullcontext(), copying):
            comparison = Comparison(torch, lines, seen, stepper, saving is copying)
            try:
                with saving, suppress(Ended):
                    comparison.run()
            except Disagreement as found:
                return found
            if not comparison.needs_copies:
                break
    return None


def attempt(function, *args):
    """The result, or the error."""
    try:
        return function(*args)
    except Exception as error:
        return error


def loss_line(lines, values):
    """Add up the program's results. Uneven weights make a misplaced gradient show."""
    names = [name for name in map(made_by, lines) if name and values[name].requires_grad]
    if not any(map(is_write, lines)):  # after a write, any variable may be a result
        used = {
            name
            for line in lines
            if values[made_by(line)].requires_grad
            for name in variables_in(line)[1:]
        }
        names = [name for name in names if name not in used]
    return names and f"loss = weighed(torch.cat([v.flatten() for v in ({', '.join(names)},)]))"


class Comparison:
    def __init__(self, torch, lines, seen, stepper, saves_copies):
        self.saves_copies = saves_copies
        self.lines, self.seen, self.stepper = lines, seen, stepper
        self.program = "\n".join(lines)
        self.sides = self.ours, self.theirs = namespace(tg), namespace(torch)
        self.line, self.names, self.tolerance = "", [], TOLERANCE["float64"]
        self.needs_copies = self.has_gradient_line = False
        self.singular = {"nan": ([], []), "inf": ([], [])}  # terms that mark such values, by side
        self.is_finite = True
        self.given = []  # the operands of the line, as they were before it

    def differ(self, what, ours, theirs):
        found = Disagreement(what, self.line, ours, theirs)
        topic = differences.topic_of(found, self)
        if topic is None:
            raise found
        self.seen.add(topic)

    def on_both(self, line):
        self.line = line
        theirs = attempt(exec, compiled(line), self.theirs)
        ours = attempt(exec, compiled(line), self.ours)
        if ours is None and theirs is None:
            return
        self.seen.add("errors")
        if not (ours and theirs and isinstance(ours, builtin_type(theirs))):
            self.differ("error", ours, theirs)
            self.needs_copies = ours is None and differences.LOST in str(theirs)
        raise Ended

    def run(self):
        for line in self.lines:
            name = made_by(line)
            operands = [used for used in variables_in(line) if used != name]
            self.given = [array_of(self.theirs[used]).copy() for used in operands]
            self.has_gradient_line |= "autograd" in line
            self.on_both(line)
            self.names += [name] if name else []
            result = variables_in(line)[0]
            if topic := differences.cannot_go_on(self):
                self.seen.add(topic)
                raise Ended
            for changed in [result] if name else [result, *self.names]:
                self.check_variable(changed)
        self.given = []
        if loss := loss_line(self.lines, self.theirs):
            last_moment = tick()
            self.on_both(WEIGHED)
            self.on_both(loss)
            self.check_backward(last_moment)

    def check_variable(self, name):
        ours, theirs = self.ours[name], self.theirs[name]
        for what in ("shape", "dtype", "requires_grad", "is_leaf"):
            mine, other = (attempt(getattr, tensor, what) for tensor in (ours, theirs))
            if str(mine) != str(other):
                self.differ("error" if isinstance(other, Exception) else what, mine, other)
                raise Ended
        if name == made_by(self.line) and ours.is_contiguous() != theirs.is_contiguous():
            self.differ("layout", ours.is_contiguous(), theirs.is_contiguous())
            if re.search("view|reshape|flatten|ravel|contiguous", self.program):
                raise Ended  # whether these copy depends on the layout
        mine, other = array_of(ours), array_of(theirs)
        self.tolerance = max(self.tolerance, TOLERANCE.get(other.dtype.name, 0))
        if mine.tobytes() != other.tobytes():
            if found := re.search(r"autograd.grad\((\w+), (\w+), (\w+),", self.line):
                self.check_gradient("gradient", mine, other, *found.groups())
            elif (wrong := ~self.close(mine, other)).any():
                self.differ("values", mine[wrong], other[wrong])
                raise Ended
            # Go on from the same bits, or `floor` and `==` would blow up a rounding.
            mine[...] = other
        if not np.isfinite(other).all():
            self.mark_singular(name, other)

    def close(self, ours, theirs, noise=0.0):
        if theirs.dtype.kind != "f":
            return np.asarray(ours == theirs)
        size = np.abs(theirs[np.isfinite(theirs)]).max(initial=1)
        near = np.abs(ours - theirs) <= self.tolerance * size + noise
        return np.asarray(near | (ours == theirs) | (np.isnan(ours) & np.isnan(theirs)))

    def mark_singular(self, name, array):
        self.is_finite = False
        for kind, places in [("nan", np.isnan(array)), ("inf", np.isinf(array))]:
            for side, terms in zip(self.sides, self.singular[kind], strict=True):
                dye = side["torch"].tensor(np.where(places, np.nan, 0))
                terms += [(side[name] * dye).sum()] if places.any() else []

    def passes_through(self, kind, name):
        """Whose gradients come by way of a "nan" or an "inf". To see, send NaN back from those."""
        dyed = np.zeros(self.theirs[name].shape, bool)
        for side, terms in zip(self.sides, self.singular[kind], strict=True):
            for term in terms:
                with suppress(RuntimeError):
                    (gradient,) = side["torch"].autograd.grad(term, side[name], retain_graph=True)
                    dyed |= np.isnan(array_of(gradient))
        return dyed

    def check_gradient(self, what, ours, theirs, output, name, upstream=None):
        if self.close(ours, theirs).all():
            return
        noise = sum(rounding(side, output, name, upstream) for side in self.sides)
        wrong = ~self.close(ours, theirs, 10 * noise)
        undefined = wrong & differences.has_no_derivative(ours, theirs, self, name)
        self.seen.update([differences.NO_DERIVATIVE] * bool(undefined.any()))
        if (wrong := wrong & ~undefined).any():
            self.differ(what, ours[wrong], theirs[wrong])

    def check_backward(self, last_moment):
        kinds = {"stepper": False, "expanded stepper": True} if self.stepper else {}
        loss, printed = self.ours["loss"], {}
        walks = {
            what: attempt(walk_through, loss, expand, last_moment, printed)
            for what, expand in kinds.items()
        }
        self.on_both("loss.backward(retain_graph=True)")
        self.seen.update(["gradients", *["second derivatives"] * self.has_gradient_line])
        for name in self.names:
            ours, theirs = self.ours[name], self.theirs[name]
            if not (theirs.is_leaf and theirs.requires_grad):
                continue
            self.line = f"{name}.grad"
            mine, other = or_zeros(ours.grad, ours), or_zeros(theirs.grad, theirs)
            self.check_gradient("gradient", mine, other, "loss", name)
            if (ours.grad is None) != (theirs.grad is None):
                self.differ("missing gradient", ours.grad, theirs.grad)
            for what, walk in walks.items():
                if isinstance(walk, Exception) or (walk.grad(ours) is None) != (ours.grad is None):
                    raise Disagreement(f"{what} failure", self.line, walk, ours.grad)
                stepped = or_zeros(walk.grad(ours), ours)
                if kinds[what]:
                    self.check_gradient(what, stepped, mine, "loss", name)
                elif not np.array_equal(stepped, mine, equal_nan=True):
                    raise Disagreement(what, self.line, stepped, mine)


def or_zeros(gradient, leaf):
    return np.zeros_like(array_of(leaf)) if gradient is None else array_of(gradient)


def builtin_type(error):
    return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")


def walk_through(loss, expand, last_moment, printed):
    """Printing is the slow part. Print the program's own steps, not the loss's, and each once."""
    walk = tg.Backprop(loss, expand=expand)
    for step in walk:
        key = step.node.primitive.name, step.node.order
        if step.node.order < last_moment and key not in printed:
            printed[key] = str(step)
    walk.finish()
    return walk


def rounding(values, output, name, upstream):
    """How far rounding moves a gradient. It is linear in the upstream one, so scale that."""
    lib, output, leaf = values["torch"], values[output], values[name]
    upstream = lib.ones_like(output) if upstream is None else values[upstream].detach()
    gradients = []
    for scale in SCALES:
        (gradient,) = lib.autograd.grad(output, leaf, upstream * scale, True, allow_unused=True)
        gradients.append(or_zeros(gradient, leaf) / scale)
    return np.nan_to_num(np.ptp(gradients, 0), nan=0, posinf=0)
