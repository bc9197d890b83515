"""The smallest inputs at which NumPy's habits, or a formula's rounding, could lead us astray."""

import math

import pytest

import tinygrad_edu as tg
from tests.parity.table import assert_same, outcome

NAN_MATRIX = "torch.tensor([[np.nan, 1], [1, 1]])"

AS_IN_PYTORCH = [
    # A result that no rule reads may be overwritten.
    "a = x(1).requires_grad_(); h, c = nn.LSTMCell(1, 1)(a); h.add_(c.neg_()).backward(); a.grad",
    # A NumPy integer is a number like any other.
    "x(2, 3).max(np.int64(1)).values, x(2, 3).amax(np.int64(1)), x(2, 3).roll(1, np.int64(1))",
    "nn.MaxPool2d(np.int64(2))(x(1, 4, 4))",
    "x(3)[np.uint8(1)], x(3)[range(0)]",
    "x(3).repeat_interleave(np.uint8(100)), x(300).chunk(np.uint8(2))",
    "torch.empty(3).bernoulli_(np.float32(0.5))",
    "torch.as_tensor(np.array([1], np.uint16), dtype=torch.int64)",
    # Overflow and rounding along the way.
    "torch.tensor([100.0, 0.01] * 32).prod()",
    "torch.full((7, 2), 0.1).std(0) == 0",
    "torch.ones(3000, 2).half().sum(0), torch.ones(70000).half().mean()",
    "F.mse_loss(torch.ones(70000).half(), torch.zeros(70000).half())",
    "w = torch.ones(70000).half().requires_grad_(); torch.autograd.grad(w.mean(), w)[0] > 0",
    "b = torch.ones(2).half().requires_grad_(); (b + x(3000, 2).half()).sum().backward(); b.grad",
    "F.max_pool2d(torch.full((1, 2, 2), -np.inf), 2, 1, 1, return_indices=True)",
    "torch.arange(70000).remainder(2).half().var()",
    "F.avg_pool2d(torch.full((1, 2, 2), 20000.0).half(), 2)",
    "torch.tensor([1234.0]).half().round(decimals=2)",
    "a = torch.tensor([1e200], dtype=torch.float64); a.hypot(a), a.asinh()",
    "torch.zeros(1).scatter_reduce(0, torch.tensor([0, 0]), torch.full((2,), 3e38), 'amax')",
    "torch.tensor([1, -2]) >> torch.tensor([[0], [63], [64]])",
    "(torch.empty(100).uniform_(1000, 1000.001) >= 1000.001).any()",
    """
    a = torch.tensor([[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]])
    torch.autograd.functional.hessian(torch.det, a)
    """,
    "torch.autograd.functional.hessian(torch.det, torch.tensor([[1.0, 2.0], [2.0, 4.0]]))",
    # A NaN goes as far as it should, and no further.
    "F.adaptive_avg_pool1d(x(1, 5) + torch.tensor([np.nan, 0, 0, 0, 0]), 3)",
    "F.interpolate(torch.tensor([[[np.nan, 1, 2, 3]]]), scale_factor=2, mode='linear')",
    "run(nn.Embedding(2, 1, padding_idx=0), torch.tensor([0]))[1].square().sqrt()",
    f"a = {NAN_MATRIX}; a.det(), a.inverse(), a.slogdet().logabsdet",
    "torch.linalg.cholesky(torch.tensor([[1, np.nan], [0, 1]]))",
    # A result is not a view.
    "a = x(4, 1, 1); F.pixel_shuffle(a, 2).zero_(); a",
    "a = x(1, 2, 2); F.pixel_unshuffle(a, 2).zero_(); a",
    "a = x(1); F.pad(a, ()).zero_(); a",
    # Arguments that are easily misread.
    "mask(2, 3).any(()), mask(2, 3).all([])",
    "F.pad(x(1, 3), (-1, 2), 'circular')",
    "F.mse_loss(x(2), x(2), size_average=0), F.mse_loss(x(2), x(2), reduce=0)",
    "torch.empty(3).random_(3, None)",
    "torch.normal(torch.zeros(2), torch.ones(2).double())",
    "torch.distributions.Categorical(logits=torch.tensor([1, 3])).probs",
    "a = x(1).detach().requires_grad_() * 2; a.backward(inputs=[a, a]); a.grad",
    "a = nn.PReLU(); nn.init.ones_(a.weight); a.reset_parameters(); a",
]

REFUSED = [
    "torch.tensor([1]).add(torch.tensor([4]), alpha=np.float32(0.5))",
    "torch.tensor([300], dtype=torch.uint8)",
    "torch.tensor([np.nan], dtype=torch.int64)",
    "torch.full((1,), -np.inf, dtype=torch.int64)",
    "ints(2, 1).masked_fill(mask(1), -np.inf)",
    "a = ints(2, 1); a[0] = np.nan; a",
    "torch.randint(0, 1000, (1,), dtype=torch.uint8)",
    "x(3).hsplit(np.int64(2))",
    f"torch.linalg.cholesky({NAN_MATRIX})",
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("snippet", AS_IN_PYTORCH)
def test_gives_what_pytorch_gives(torch, snippet):
    assert_same(outcome(tg, snippet), outcome(torch, snippet))


@pytest.mark.parametrize("snippet", REFUSED)
def test_is_refused_as_in_pytorch(torch, snippet):
    for framework in (torch, tg):
        with pytest.raises(RuntimeError):
            outcome(framework, snippet)


def test_half_floats_can_be_counted_past_their_own_limit():
    assert tg.ones(70000).half().nanmean().item() == 1
    assert tg.tensor([0.0, 1000.0]).half().histc(100)[-1].item() == 1


def test_sinc_curves_at_zero():
    curvature = tg.autograd.functional.hessian(tg.sinc, tg.tensor(0.0))
    assert curvature.item() == pytest.approx(-(math.pi**2) / 3)


def test_erf_in_float32_is_right_to_its_last_digits_and_stays_within_one():
    x = tg.cat([tg.linspace(-6, 6, 20000), tg.tensor([1e-30, math.inf, -math.inf])])
    assert tg.allclose(x.erf(), x.double().erf().float(), rtol=5e-7, atol=0)
    assert x.erf().abs().max() == 1 and x.erf()[-2:].tolist() == [1, -1]
