"""A look at each layer of a model, on request."""

import math
from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.observers.provenance import Call, owners
from tinygrad_edu.explain.draw import flow
from tinygrad_edu.explain.graph.replica import Replica
from tinygrad_edu.explain.graph.snapshot import Graph, Vertex, size_of, sources_of
from tinygrad_edu.mistakes.checks.modes import layers_with_modes
from tinygrad_edu.mistakes.report import Report

_FLAT_ABOVE = {"tanh": (0.0, 0.98), "sigmoid": (0.5, 0.49)}  # (middle, distance from it)
_LINEAR = ("linear", "conv2d")
_SMALLEST_TELLING_BATCH = 8  # in a smaller one, a healthy unit may be silent by chance
_ADVICE = {
    "dead": "give 0 for the whole batch. Lower the learning rate, or try LeakyReLU.",
    "saturated": "are where the curve is flat. Scale the inputs, or use smaller weights.",
}


def diagnose(model: nn.Module, loss: Tensor) -> Report:
    """Print each layer's shape, size, activations and gradients, and what looks doubtful.

    It works before or after `backward`, and changes no `.grad`. Sizes are root mean squares.
    """
    if not isinstance(model, nn.Module):
        raise TypeError(f"diagnose takes the model and then its loss, not {type(model).__name__}.")
    replica = Replica(sources_of([loss], "diagnose"))
    graph = Graph(replica.roots)
    if not graph.take_gradients_of_backward():
        replica.find_gradients(graph)
    rows = [_row(*layer, graph) for layer in _layers(model, graph)]
    if not rows:
        raise ValueError("This loss was not computed by calling this model.")
    findings = _findings_about_units(rows) | _findings_about_gradients(rows)
    findings |= _findings_about_model(model, graph)
    report = Report(findings, "Nothing looks doubtful.", rows)
    print(report)
    return report


def operation_name(vertex: Vertex) -> str:
    return vertex.node.primitive.name if vertex.node else ""


def _layers(model: nn.Module, graph: Graph) -> list[tuple[str, nn.Module | None, Vertex]]:
    """Each layer with its last output, and each activation that was called as a function."""
    paths = {module: path for path, module in model.named_modules()}
    found: dict[Any, tuple[str, nn.Module | None, Vertex]] = {}
    for vertex in graph.operations:
        assert vertex.node is not None
        around = [o for o in owners(vertex.node.scope) if not isinstance(o, Call) and o in paths]
        if not around:
            continue
        module, name = around[-1], operation_name(vertex)
        if next(module.children(), None) is None or list(module.parameters(recurse=False)):
            found[module] = paths[module] or type(module).__name__, module, vertex
        elif name == "relu" or name in _FLAT_ABOVE:
            found[vertex.node.place, module] = f"{name}()", None, vertex
    return list(found.values())


def _row(path: str, module: nn.Module | None, output: Vertex, graph: Graph) -> dict[str, Any]:
    params = [] if module is None else list(module.parameters(recurse=False))
    weight = graph.find(params[0]) if params else None
    value, name, units = output.value, operation_name(output), None
    if value is not None and name == "relu" and value.ndim > 1:
        dead, count = flow.dead_units(value)
        units = f"{dead / count:.0%} dead"
    elif value is not None and name in _FLAT_ABOVE:
        middle, distance = _FLAT_ABOVE[name]
        units = f"{np.mean(np.abs(value - middle) > distance):.0%} saturated"
    return {
        "layer": path,
        "type": name if module is None else type(module).__name__,
        "output": list(output.shape),
        "parameters": sum(param.numel() for param in params) or None,
        "activations": None if value is None else size_of(value),
        "their gradient": output.grad_size,
        "weight gradient": weight and weight.grad_size,
        "units": units,
    }


def _findings_about_units(rows: list[dict[str, Any]]) -> dict[str, str]:
    findings = {}
    for state, advice in _ADVICE.items():
        judged = rows[:-1] if state == "saturated" else rows  # a sure output is no fault
        if worst := [f"`{row['layer']}`" for row in judged if _is_mostly(state, row)]:
            findings[f"{state} units"] = f"Most units of {', '.join(worst)} {advice}"
    return findings


def _is_mostly(state: str, row: dict[str, Any]) -> bool:
    percent, _, its_state = (row["units"] or "").partition("% ")
    batch_size = row["output"][0] if row["output"] else 1
    return its_state == state and int(percent) > 50 and batch_size >= _SMALLEST_TELLING_BATCH


def _findings_about_gradients(rows: list[dict[str, Any]]) -> dict[str, str]:
    findings = {}
    sized = [row for row in rows if row["weight gradient"]]
    if sized and math.isfinite(ratio := sized[0]["weight gradient"] / sized[-1]["weight gradient"]):
        comparison = (
            f"That of `{sized[0]['layer']}` is {ratio:.2g} times that of `{sized[-1]['layer']}`."
        )
        if ratio < 1e-3:
            advice = "Try ReLU, fewer layers, a norm layer or skip connections."
            findings["vanishing gradient"] = f"{comparison} {advice}"
        elif ratio > 1e3:
            findings["exploding gradient"] = f"{comparison} Start smaller, or clip the gradients."
    return findings


def _findings_about_model(model: nn.Module, graph: Graph) -> dict[str, str]:
    """Each of these is sometimes meant, which is why none is a warning."""
    findings = {}
    vertices = {path: graph.find(p) for path, p in model.named_parameters() if p.requires_grad}
    if unused := [f"`{path}`" for path, vertex in vertices.items() if vertex is None]:
        findings["no gradient"] = f"This loss does not reach {', '.join(unused[:6])}."
    if frozen := [f"`{path}`" for path, p in model.named_parameters() if not p.requires_grad]:
        findings["frozen"] = f"Training will not change {', '.join(frozen[:6])}."
    if layers := layers_with_modes(model, training=False):
        findings["eval mode"] = f"The {' and '.join(layers)} will not act as in training."
    for vertex in graph.operations:
        name, first = operation_name(vertex), vertex.operands.get(0)
        before = operation_name(first) if first and first.node else None
        data = first.value if first and first.kind == "input" else None
        if name in _LINEAR and before in _LINEAR:
            findings["no activation"] = "Two linear layers in a row can do no more than one."
        elif name == "cross_entropy" and before in ("relu", "sigmoid", "tanh"):
            findings["squashed scores"] = f"A {before} limits the scores that cross_entropy gets."
        elif name in _LINEAR and data is not None and (size := size_of(data)) > 10:
            findings["large inputs"] = f"Their size is {size:.3g}. Scale them to about ±1."
    if broken := [note for note in flow.findings(graph).values() if note.startswith("first")]:
        findings["not finite"] = f"`tg.draw(loss, flow=True)` shows the {broken[0]}."
    return findings
