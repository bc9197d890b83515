"""The working of a step, as rows of formulas that a terminal, a page or LaTeX can set out."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.explain.formulas.numbers import fits_grid, shape_text
from tinygrad_edu.explain.formulas.operations import Equations, symbol_of
from tinygrad_edu.explain.formulas.text import as_text
from tinygrad_edu.explain.formulas.tree import (
    Apply,
    Constant,
    Formula,
    Numbers,
    Symbol,
    apply,
    definitions_in,
    symbols_in,
    uses,
    with_numbers,
    with_symbols_as,
    words,
)
from tinygrad_edu.explain.graph.snapshot import Vertex

if TYPE_CHECKING:
    from tinygrad_edu.explain.step.steps import Step, StepEdge

_LARGEST_JACOBIAN_SHOWN = (6, 8)
_MOST_TERMS = 12
_MOST_SEARCHED = 10**6  # elements of an input in which a local derivative is looked for


class Row(NamedTuple):
    label: str
    formula: Formula


class Working(NamedTuple):
    """The rows about a whole step, and those under the heading of each edge."""

    given: list[Row]
    edges: list[list[Row]]
    passed_on: list[Row]


def equals(*parts: Formula) -> Formula:
    return apply("=", *parts)


def gradient(vertex: Vertex, array: Array) -> Numbers:
    return Numbers(vertex.without_rounding(array), True, vertex.axes)


def defined(formula: Formula, shown: set[Symbol]) -> list[Row]:
    """A row for each symbol of the formula that has a definition, unless it is `shown` already."""
    rows = []
    for symbol in definitions_in(formula):
        if symbol not in shown:
            shown.add(symbol)
            value = [] if symbol.value is None else [with_numbers(symbol)]
            if isinstance(symbol.definition, str):
                rows += [
                    Row("where", words(symbol, f" is {symbol.definition}:")),
                    Row("", equals(symbol, *value)),
                ]
            else:
                rows += values_in(symbol.definition, shown)  # type: ignore[arg-type]
                rows.append(Row("where", equals(symbol, symbol.definition, *value)))  # type: ignore[arg-type]
    return rows


def values_in(formula: Formula, shown: set[Symbol]) -> list[Row]:
    """The value of each input that a formula names, for one whose numbers are not put in."""
    new = [
        s for s in symbols_in(formula) if s not in shown and s.of is None and s.definition is None
    ]
    shown.update(new)
    return [Row("with", equals(s, with_numbers(s))) for s in new if s.value is not None]


def worked_out(formula: Formula, result: Formula, shown: set[Symbol]) -> list[Row]:
    """The formula with its numbers put in. One over indices lists them instead."""
    if uses(formula, "at each"):
        note = Row("", "A term is left out where an index is no place in its tensor.")
        return [*[note] * uses(formula, "−"), *values_in(formula, shown), Row("gives", result)]
    return [
        Row("numbers", apply("→" if uses(formula, "words") else "=", with_numbers(formula), result))
    ]


def forward_rows(equations: Equations, shown: set[Symbol]) -> list[Row]:
    full, result = equations.in_full(), equations.symbols[equations.result]
    rows = [Row("forward", equals(result, full))] if equations.primitive.definition else []
    return [*rows, *defined(full, shown), *worked_out(full, with_numbers(result), shown)]


def working_of(step: Step) -> Working:
    shown: set[Symbol] = set()
    pairs = list(zip(step.results, step.gradients, strict=True))[:4]
    given = [Row("upstream", equals(step.gradient_of(v), gradient(v, grad))) for v, grad in pairs]
    full = step.equations.in_full()
    if step.equations.primitive.definition:
        given.insert(0, Row("forward", equals(symbol_of(step.results[0]), full)))
    given[-len(pairs) : -len(pairs)] = defined(full, shown)
    passed_on = [
        Row("reaches", equals(step.gradient_of(vertex), gradient(vertex, total)))
        for vertex, total in step.passed_on.items()
    ]
    return Working(given, [_edge_rows(edge, shown) for edge in step.edges], passed_on)


def _edge_rows(edge: StepEdge, shown: set[Symbol]) -> list[Row]:
    """From the rule to the input's running total."""
    operand, rule = edge.operand, edge.rule
    rows = [Row("rule", rule), *defined(rule, shown)]
    if shapes := in_shapes(edge):
        rows.append(Row("shapes", shapes))
    rows += worked_out(rule, given_by(edge), shown)
    if not edge.is_linear:
        note = (
            "This backward is not linear in the upstream gradient, so it has no local derivative."
        )
        rows.append(Row("no terms", note))
    else:
        rows += _local_rows(edge) + ([] if edge.is_elementwise else _one_element(edge))
    if axes := edge.summed_axes:
        which = f"axis {axes[0]}" if len(axes) == 1 else f"axes {', '.join(map(str, axes))}"
        sizes = f"{shape_text(edge.given.shape)} → {shape_text(edge.part.shape)}"
        text = f"{edge.name} was broadcast, so sum over {which} ({sizes}): "
        rows.append(Row("broadcast", words(text, gradient(operand, edge.part))))
    total: list[Formula] = [gradient(operand, edge.after)]
    if edge.before is not None:
        total.insert(0, apply("+", gradient(operand, edge.before), gradient(operand, edge.part)))
    rows.append(Row("total", equals(edge.step.gradient_of(operand), *total)))
    return rows + _layout_rows(operand)


def given_by(edge: StepEdge) -> Numbers:
    is_as_the_input = edge.given.shape == edge.part.shape
    axes = edge.step.results[0].axes
    return (
        gradient(edge.operand, edge.given) if is_as_the_input else Numbers(edge.given, True, axes)
    )


def _layout_rows(vertex: Vertex) -> list[Row]:
    """How an input was cut or rearranged out of the value that its gradient goes on to."""
    moves: list[Vertex] = []
    while vertex.is_plumbing:
        moves.insert(0, vertex)
        vertex = vertex.moved
    changes = [v for v in moves if not np.array_equal(v.value, v.moved.value)]  # type: ignore[arg-type]
    if not moves or (not changes and moves[-1].name == vertex.name):
        return []
    if len(moves) == 1 and moves[0].name == as_text(Equations(moves[0]).short()):
        return []  # its name says it all, as h₂[1:] does
    is_renamed = moves[-1].name != vertex.name
    before = vertex.name if is_renamed else f"the {shape_text(vertex.shape)} {vertex.name}"
    formula: Formula = Symbol(before, None) if is_renamed else words(before)
    for move in changes:
        formula = with_symbols_as(lambda _, inner=formula: inner, Equations(move).in_full())  # type: ignore[misc]
    whole = f"   ({vertex.name} is {shape_text(vertex.shape)})" * bool(changes and is_renamed)
    return [Row("here", words(equals(Symbol(moves[-1].name, None), formula), whole))]


def in_shapes(edge: StepEdge) -> Formula | None:
    """For a matrix rule: how the shapes fit, which is why the transpose is there."""
    if not uses(edge.rule, "@", "⊗") or uses(edge.rule, "words"):
        return None

    def turned(part: Formula) -> Formula:
        if not isinstance(part, Apply):
            return part
        if part.operator == "ᵀ" and isinstance(inner := part.operands[0], Symbol):
            return Symbol("", None, (*inner.shape[:-2], *inner.shape[:-3:-1]))
        return Apply(part.operator, tuple(map(turned, part.operands)))

    forms = [edge.rule, turned(edge.rule)] if uses(edge.rule, "ᵀ") else [edge.rule]
    stages = [with_symbols_as(lambda symbol: Constant(shape_text(symbol.shape)), f) for f in forms]
    return equals(*stages, Constant(shape_text(edge.given.shape)))


def _local_rows(edge: StepEdge) -> list[Row]:
    step, upstream = edge.step, edge.step.gradients[0]
    name = Symbol(edge.name, None, of=step.name)
    if edge.is_elementwise or (upstream.ndim == 0 and len(step.results) == 1):
        if edge.local_array is None:  # the operation has more results than this loss uses
            return []
        result = step.results[0]
        slope = Numbers(edge.local_array, False, result.axes if edge.is_elementwise else ())
        product = given_by(edge) if edge.is_elementwise else gradient(edge.operand, edge.part)
        chain = equals(apply("×", gradient(result, upstream), slope), product)
        return [Row("local", equals(name, slope)), Row("upstream × local", chain)]
    shape = (upstream.size, edge.part.size)
    if not fits_grid(shape, *_LARGEST_JACOBIAN_SHOWN) or edge.local_array is None:
        return []
    return [Row("local (Jacobian)", equals(name, Numbers(np.reshape(edge.local_array, shape))))]


def _one_element(edge: StepEdge) -> list[Row]:
    """The largest element of the contribution, as a sum of upstream × local."""
    if not edge.part.size:
        return []
    step, shown = edge.step, edge.operand.without_rounding(edge.part)
    place = np.unravel_index(np.nan_to_num(np.abs(shown)).argmax(), shown.shape)
    index, rows = tuple(map(int, place)), list[Row]()
    terms = edge.terms(index)
    listed = terms if len(terms) <= _MOST_TERMS else terms[: _MOST_TERMS // 2]
    for term in listed:
        result, at = step.result_at(term.index)
        upstream = result.without_rounding(step.gradients[step.results.index(result)])[at]
        numbers = apply("×", Numbers(np.asarray(upstream), True), Numbers(np.asarray(term.local)))
        names = apply("×", _element(step.gradient_of(result), at), _source_of(term.local, edge))
        value = Numbers(np.asarray(float(upstream) * term.local), True)
        rows.append(Row("", words("+ " if rows else "  ", equals(names, numbers, value))))
    if rest := terms[len(listed) :]:
        others = Numbers(np.asarray(sum(term.upstream * term.local for term in rest)), True)
        rows.append(Row("", words(f"+ {len(rest):,} more terms, which add up to ", others)))
    how = {0: "no output depends on it", 1: "from one output"}.get(
        len(terms), "a sum over outputs:"
    )
    head = equals(
        _element(step.gradient_of(edge.operand), index), Numbers(np.asarray(shown[index]), True)
    )
    return [Row("one element", words(head, f",  {how}")), *rows]


def _element(symbol: Symbol, index: tuple[int, ...]) -> Formula:
    return Symbol(f"{symbol.name}{list(index)}", None, of=symbol.of) if index else symbol


def _source_of(local: float, edge: StepEdge) -> Formula:
    """In a product, a local derivative is an element of the other factor. Name it if it is."""
    for operand in edge.step.results[0].operands.values():
        value = operand.value
        if (
            operand is not edge.operand
            and value is not None
            and value.size <= _MOST_SEARCHED
            and local != 1
        ):
            places = np.argwhere(value == local)
            if len(places) == 1 and value.ndim:
                return Symbol(f"{operand.name}{places[0].tolist()}", None)
    return "local"
