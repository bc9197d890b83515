"""Take out work that changes nothing, is done twice, or is never used."""

from typing import Any

from tinygrad_edu.compiler.program import EFFECTS, Op, Program


def simplify(program: Program) -> Program:
    rewriter = _Rewriter()
    new: dict[Op, Op] = {}
    for op in program.ops:
        new[op] = rewriter.add(op.name, [new[arg] for arg in op.args], op, op.option)
    writes = {
        new[old]: new[value] for old, value in program.writes.items() if new[old] is not new[value]
    }
    loss = program.loss and new[program.loss]

    used = {loss, *writes, *writes.values()}
    for op in reversed(rewriter.program.ops):
        if op in used or op.name in EFFECTS:
            used.update((op, *op.args))
    return Program([op for op in rewriter.program.ops if op in used], writes, loss)


def _is_number(op: Op, value: float) -> bool:
    return op.name == "number" and op.option == value


class _Rewriter:
    def __init__(self) -> None:
        self.program = Program()
        self._made: dict[Any, Op] = {}
        self._sources: dict[Op, set[str]] = {}  # the kinds of input that each value depends on

    def add(self, name: str, args: list[Op], like: Op, option: Any = None) -> Op:
        """An operation with the shape and dtype of `like`, or something simpler that equals it."""
        simpler = self._simpler(name, args, like, option)
        if simpler is not None:
            return simpler
        # Numbers that happen to be equal stay apart, so that their values never shape the code.
        is_one_off = name in ("random", "call", "constant") or (
            name == "number" and option not in (0, 1)
        )
        key = object() if is_one_off else (name, *args, like.shape, like.dtype, option)
        if key not in self._made:
            op = self._made[key] = self.program.add(name, args, like.shape, like.dtype, option)
            self._sources[op] = {option[0]} if name == "input" else self._sources_of(args)
        return self._made[key]

    def _sources_of(self, args: list[Op]) -> set[str]:
        return {source for arg in args for source in self._sources[arg]}

    def _simpler(self, name: str, args: list[Op], like: Op, option: Any) -> Op | None:
        if not args:
            return None
        first, last = args[0], args[-1]
        keeps_form = (first.shape, first.dtype) == (like.shape, like.dtype)
        if name in ("cast", "clone", "reshape", "broadcast", "slice", "sum") and keeps_form:
            return first
        if name == "reshape" and first.name == "reshape":
            return self.add(name, list(first.args), like)
        if name == "permute" and first.name == "permute":
            return self.add(name, list(first.args), like, tuple(first.option[i] for i in option))
        if name == "permute" and option == tuple(sorted(option)):
            return first
        if name in ("mul", "div", "pow") and _is_number(last, 1) and keeps_form:
            return first
        if name in ("add", "sub") and _is_number(last, 0) and keeps_form:
            return first
        if name == "mul" and _is_number(first, 1) and last.dtype == like.dtype:
            return last
        if name == "pow" and _is_number(last, 2):
            return self.add("mul", [first, first], like)
        # One division, and many multiplications. Data is often exact, and 49 · (1 / 49) is not 1.
        if name == "div" and last.size < like.size and self._sources_of(args) != {"batch"}:
            one = self.add("number", [], Op("", (), (), like.dtype), 1)
            return self.add("mul", [first, self.add("div", [one, last], last)], like)
        return None
