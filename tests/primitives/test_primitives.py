"""Walk the list of primitives, so that none can go unchecked."""

import importlib
import pkgutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tinygrad_edu as tg
from tests.primitives.cases import CASES, Drawer
from tinygrad_edu import primitives
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.primitive import PRIMITIVES
from tinygrad_edu.explain.formulas.evaluation import evaluate

for module in pkgutil.walk_packages(primitives.__path__, "tinygrad_edu.primitives."):
    importlib.import_module(module.name)
for path in sorted(Path(__file__).parent.glob("cases_*.py")):
    importlib.import_module(f"tests.primitives.{path.stem}")


def each(chosen):
    return pytest.mark.parametrize("primitive", chosen, ids=lambda p: p.forward.__name__)


every_primitive = each(list(PRIMITIVES))
every_differentiable = each([primitive for primitive in PRIMITIVES if primitive.rules])


def as_tensors(framework, primitive, arguments):
    """Each float array that has a rule becomes a leaf that requires grad."""
    last = len(primitive.inputs) - 1
    return [
        framework.tensor(
            x, requires_grad=x.dtype.kind == "f" and min(position, last) in primitive.rules
        )
        if isinstance(x, np.ndarray)
        else x
        for position, x in enumerate(arguments)
    ]


def draw_arguments(primitive, data):
    assert primitive in CASES, f"{primitive.name} needs a case in tests/primitives/cases_*.py"
    return CASES[primitive].arguments(Drawer(data))


def leaves(arguments):
    return [x for x in arguments if getattr(x, "requires_grad", False)]


@every_differentiable
@settings(max_examples=8)
@given(data=st.data())
def test_rules_match_finite_differences_to_second_order(primitive, data):
    arguments = as_tensors(tg, primitive, draw_arguments(primitive, data))

    def run(*arguments):
        return apply(primitive, *arguments)

    assert tg.autograd.gradcheck(run, arguments)
    assert tg.autograd.gradgradcheck(run, arguments)


@every_primitive
@settings(max_examples=15)
@given(data=st.data())
def test_values_and_gradients_match_pytorch(torch, primitive, data):
    arguments = draw_arguments(primitive, data)
    ours, theirs = as_tensors(tg, primitive, arguments), as_tensors(torch, primitive, arguments)
    out, expected = apply(primitive, *ours), CASES[primitive].in_pytorch(torch, *theirs)
    np.testing.assert_allclose(
        out.detach().numpy(), expected.detach().numpy(), rtol=1e-9, atol=1e-11, strict=True
    )
    assert out.requires_grad == expected.requires_grad
    if out.requires_grad:
        upstream = np.array(np.random.default_rng(0).normal(size=tuple(out.shape)))
        out.backward(tg.tensor(upstream))
        expected.backward(torch.tensor(upstream))
        for mine, other in zip(leaves(ours), leaves(theirs), strict=True):
            np.testing.assert_allclose(mine.grad, other.grad, rtol=1e-8, atol=1e-10)


@each([primitive for primitive in PRIMITIVES if primitive.fused])
@settings(max_examples=8)
@given(data=st.data())
def test_a_fused_primitive_opens_into_others_with_the_same_gradients(primitive, data):
    arguments = as_tensors(tg, primitive, draw_arguments(primitive, data))
    whole, opened = apply(primitive, *arguments), primitive.forward(*arguments)
    opened = opened[0] if primitive.keeps else opened
    np.testing.assert_allclose(opened.detach(), whole.detach(), atol=1e-12)
    upstream = tg.randn_like(whole)
    gradients = [tg.autograd.grad(y, leaves(arguments), upstream) for y in (opened, whole)]
    for from_parts, from_rule in zip(*gradients, strict=True):
        np.testing.assert_allclose(from_parts, from_rule, atol=1e-9)


def step_of(primitive, data):
    out = apply(primitive, *as_tensors(tg, primitive, draw_arguments(primitive, data)))
    upstream = np.array(np.random.default_rng(0).normal(size=tuple(out.shape)))
    return tg.Backprop(out, gradient=tg.tensor(upstream)).steps[0], out


@every_differentiable
@settings(max_examples=10)
@given(data=st.data())
def test_a_formula_worked_out_on_its_numbers_gives_what_the_code_gives(primitive, data):
    step, out = step_of(primitive, data)
    expected = [(edge.rule, edge.given) for edge in step.edges]
    if primitive.notation or primitive.definition:
        expected.append((step.equations.in_full(), out.detach().numpy()))
    for formula, result in expected:
        value = np.asarray(evaluate(formula, {}))
        value = value.reshape(result.shape) if value.size == result.size else value
        np.testing.assert_allclose(np.broadcast_to(value, result.shape), result, 1e-7, 1e-9)
    assert "{" not in str(step)
    assert step.latex


@every_differentiable
@settings(max_examples=6)
@given(data=st.data())
def test_the_terms_of_an_element_add_up_to_it(primitive, data):
    step, _ = step_of(primitive, data)
    for edge in step.edges:
        for index in list(np.ndindex(edge.contribution.shape))[::-1][:8]:
            terms = edge.terms(index)
            total = sum(term.upstream * term.local for term in terms)
            assert total == pytest.approx(edge.contribution[index].item(), rel=1e-7, abs=1e-9)
            assert all(term.upstream == step.upstream[term.index].item() for term in terms)
