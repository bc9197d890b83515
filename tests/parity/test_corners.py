"""Gradients exactly on a limit, which random inputs never hit, and errors of PyTorch's kinds."""

import pytest

import tinygrad_edu as tg
from tests.parity.table import NO_GPU, assert_same, outcome

POINTS = """
def at(*values):
    moved = x(len(values))
    return torch.tensor(values) + (moved - moved.detach())
a, ones = at(-3.0, -1.0, -0.5, 0.0, 0.25, 0.5, 0.75, 1.0, 3.0, 6.0), torch.ones(10)
"""
CORNERS = [
    *(f"a.clamp({limits})" for limits in ["0, 1", "min=0", "max=1", "0, 0", "1, 0"]),
    *(f"a.clamp(at({low}.0), at({high}.0))" for low, high in ["01", "00", "10"]),
    *(f"a.{name}({limit})" for name in ["clamp_min", "clamp_max"] for limit in ["1", "at(1.0)"]),
    "a.clip_(0, 1)",
    "a.clamp(torch.tensor(0.0), torch.tensor(1.0))",
    *(
        f"F.{name}(a)"
        for name in [
            "relu",
            "relu6",
            "hardtanh",
            "hardsigmoid",
            "hardswish",
            "hardshrink",
            "softshrink",
            "elu",
            "celu",
            "selu",
            "leaky_relu",
            "rrelu",
        ]
    ),
    "F.elu(a, 0.5), F.celu(a, 0.5), F.threshold(a, 0.5, 2)",
    "a.logit(0.25)",
    "F.huber_loss(a, 0 * ones), F.smooth_l1_loss(a, 0 * ones)",
    "F.margin_ranking_loss(a, 0 * ones, ones, margin=1)",
    "F.hinge_embedding_loss(a, -ones)",
    "F.cosine_embedding_loss(at(1.0, 0.0)[None], at(0.0, 1.0)[None], -ones[:1])",
    "F.triplet_margin_loss(at(0.0)[None], at(1.0)[None], at(2.0)[None], eps=0)",
    "F.multi_margin_loss(a[None], torch.tensor([7]))",
    "F.multilabel_margin_loss(a[None], torch.tensor([[7] + [-1] * 9]))",
    "F.gaussian_nll_loss(ones, 0 * ones, a.abs(), eps=0.5)",
    "F.normalize(a[:, None], eps=0.5)",
    "torch.distributions.Uniform(0, 1, validate_args=False).cdf(a)",
]


@pytest.mark.parametrize("call", CORNERS)
def test_the_gradient_on_a_limit_is_pytorchs(torch, call):
    assert_same(outcome(tg, POINTS + call), outcome(torch, POINTS + call))


@pytest.mark.parametrize(
    "call",
    [
        "a.mean()",
        "a.std()",
        "a.norm()",
        "a.softmax(0)",
        "a.det()",
        "torch.linalg.solve(a, a)",
        "F.group_norm(a, 1)",
    ],
)
def test_integers_are_refused_with_pytorchs_kind_of_error(torch, call):
    for framework in (torch, tg):
        with pytest.raises(NotImplementedError):
            outcome(framework, f"a = ints(5, 2, 2); {call}")


@pytest.mark.parametrize("kind", NO_GPU)
def test_a_handler_written_for_either_build_of_pytorch_catches_the_lack_of_a_gpu(kind):
    with pytest.raises(kind, match="CPU only"):
        tg.ones(1).cuda()


def test_inputs_may_be_a_dict(torch):
    source = """
    net = nn.Linear(2, 1)
    named = dict(net.named_parameters())
    net(x(3, 2)).sum().backward(inputs={"bias": net.bias})
    torch.autograd.grad(net(x(3, 2)).sum(), named), net.weight.grad, net.bias.grad
    """
    assert_same(outcome(tg, source), outcome(torch, source))


@pytest.mark.parametrize("run", [tg.Tensor.backward, tg.autograd.backward, tg.autograd.grad])
def test_disallowing_accumulation_is_refused_and_not_ignored(run):
    x = tg.ones((), requires_grad=True)
    with pytest.raises(NotImplementedError, match="disallow_implicit_grad_accumulation"):
        run(x * x, x, disallow_implicit_grad_accumulation=True)
