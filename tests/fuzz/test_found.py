"""The smallest input for each fault that a random program has found."""

import pytest

import tinygrad_edu as tg
from tests.fuzz.comparing import compare


def constant(name, data, dtype="float32"):
    return f"{name} = torch.tensor({data}, dtype=torch.{dtype})"


def leaf(name, data):
    return f"{name} = torch.tensor({data}, requires_grad=True)"


ONE, WHOLE = leaf("v0", [1.0]), constant("v0", [[1, -1], [2, 3]], "int64")
BYTES = constant("v0", [1, 255], "uint8")
TRANSPOSED = [leaf("v0", [[1.0, 2.0], [3.0, 5.0]]), "v1 = v0.T"]
SLOPE = "v2 = torch.autograd.grad(v1, v0, torch.ones(1), create_graph=True)[0]"

FOUND = [
    [WHOLE, "v1 = v0 ** v0"],
    [WHOLE, "v1 = v0 ** -1"],
    [WHOLE, "v1 = v0.add(v0, alpha=0.5)"],
    [WHOLE, "v1 = v0.addcmul(v0, v0, value=2.5)"],
    [WHOLE, "v1 = v0[:0].median()"],
    [WHOLE, "v1 = v0[0].expand(2, 2)", "v2 = v1 / 3", "v3 = v1.float()"],
    [BYTES, "v1 = v0.int().add(v0, alpha=-1)"],
    [BYTES, "v1 = v0.scatter_reduce(0, torch.arange(2), v0, 'amax')"],
    [BYTES, "v1 = v0.copysign(v0[0].double())", "v2 = v0[0].float_power(v0.float())"],
    [ONE, "v1 = v0.div(0, rounding_mode='trunc')"],
    [ONE, "v1 = v0.clamp_min(v0 * inf)"],
    [ONE, "v1 = v0.clamp(0, 1)"],
    [ONE, "v1 = torch.ones(1).fmax(v0)", "v2 = v0.fmin(torch.ones(1))"],
    [leaf("v0", "[inf, -inf]"), "v1 = v0.clamp_min(1)", "v2 = v0.clamp(max=1)"],
    [constant("v0", [True], "bool"), "v1 = v0.logcumsumexp(0)"],
    [ONE, "v1 = torch.ones(1).copysign(v0)", "v2 = v0[None].matrix_power(0)"],
    [ONE, "v1 = v0.clone()", "v1.ge_(1)"],
    [ONE, "v1 = torch.broadcast_tensors(v0, v0)[0]"],
    [ONE, "v1 = torch.zeros(0).addcdiv(torch.ones(1), v0 - 1)"],
    [ONE, "v1 = torch.zeros(2)", "v2 = v1[:0]", "v2 += v0"],
    [WHOLE, "v1 = v0.index_put((torch.tensor(False),), torch.tensor(4))"],
    [ONE, "v1 = v0.relu()", SLOPE],
    [leaf("v0", [0.0]), "v1 = v0 ** 0", "v1 += v0 * v0", SLOPE],
    [leaf("v0", "[inf, 1.0]"), "v1 = v0.asinh()", "v2 = v0.logaddexp(torch.ones(2))"],
    [leaf("v0", "[inf, 2.0]"), "v1 = v0.acosh()"],
    [leaf("v0", "[1.0, -inf]"), "v1 = v0.median()"],
    [constant("v0", "[nan, inf]"), "v1 = v0.norm(0)", "v2 = v0[1:].norm(-1)"],
    [constant("v0", "[-nan, -0.0]"), "v1 = v0.signbit()", "v2 = v0.digamma()"],
    ["v0 = torch.zeros(0, 1)", "v1 = v0.unflatten(1, (1, -1))"],
    *(
        [constant("v0", 1.0), f"v1 = v0.{call}"]
        for call in ["rot90()", "narrow(0, 0, 1)", "unflatten(0, (1, 1))", "diag_embed()"]
    ),
    *(
        [*TRANSPOSED, f"v2 = {call}.view(-1)"]
        for call in [
            "v1.softmax(0)",
            "v1.log_softmax(1)",
            "v1.cumsum(1)",
            "v1.masked_fill(v1 > 2, 0)",
            "v1.scatter(0, torch.tensor([[0]]), 1)",
            "torch.einsum('ij,kj->ki', v0, v0)",
        ]
    ),
]


@pytest.mark.parametrize("lines", FOUND, ids=lambda lines: lines[-1])
def test_agrees_with_no_difference_excused(torch, lines):
    seen = set()
    assert compare(torch, lines, seen) is None
    assert seen <= {"gradients", "second derivatives", "errors"}


def test_trapezoid_does_not_wrap_round():
    assert tg.trapezoid(tg.tensor([1, 255], dtype=tg.uint8)).item() == 128
