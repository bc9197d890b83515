"""What the parity table cannot show of the names that courses use."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import tinygrad_edu as tg
from tinygrad_edu.compat.vision import io, transforms


def test_inner_files_import_and_nothing_loads_early():
    script = """
import sys, tinygrad_edu as tg
late = ("distributions", "vision", "amp", "testing", "special", "accelerator", "removed")
late += ("lr_scheduler",)
assert not [name for name in sys.modules if name.startswith("tinygrad_edu.") and
            name.endswith(late) and ".operations." not in name and ".primitives." not in name]
assert not {"difflib", "tinygrad_edu.utils"} & set(sys.modules)
tg.alias_torch()
import torch.testing, torch.mps, torchvision.transforms.v2.functional
from torch.cuda.amp import GradScaler
from torch.distributions.gumbel import Gumbel
from torchvision.io.image import read_image
from torchvision.transforms.transforms import Resize
assert Gumbel is tg.distributions.Gumbel and GradScaler is tg.cuda.amp.GradScaler
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_autocast_on_the_cpu_says_that_it_keeps_the_dtype():
    with pytest.warns(UserWarning, match="no mixed precision"), tg.autocast("cpu", tg.bfloat16):
        assert (tg.eye(2) @ tg.eye(2)).dtype is tg.float32


@pytest.mark.parametrize("holder", [tg.ones(2), tg.nn.Linear(2, 2)])
def test_bfloat16_can_be_named_but_not_used(holder):
    with pytest.raises(NotImplementedError, match="no bfloat16 arithmetic"):
        holder.to(tg.bfloat16)


@pytest.mark.parametrize("concentration", [0.1, 2, 500, 1e6])
def test_a_gamma_draw_moves_so_as_to_keep_its_quantile(concentration):
    a = tg.full((50,), concentration, dtype=tg.float64, requires_grad=True)
    draws = tg.distributions.Gamma(a, 1).rsample()
    draws.sum().backward()
    share, step = stats.gamma.cdf(draws.detach().numpy(), concentration), 1e-6 * concentration
    above, below = (stats.gamma.ppf(share, concentration + way * step) for way in (1, -1))
    np.testing.assert_allclose(a.grad, (above - below) / (2 * step), rtol=1e-5)


def test_the_mean_gradient_of_beta_draws_is_the_gradient_of_the_mean():
    a = tg.tensor(2.0, requires_grad=True)
    tg.distributions.Beta(a, 3.0).rsample((4000,)).mean().backward()
    assert a.grad.item() == pytest.approx(3 / 5**2, rel=0.03)


def test_a_failed_comparison_names_the_item_and_the_place():
    with pytest.raises(AssertionError, match=r"\['w'\]: 1 of 2 .* At \[1\], found 1.0 .* 2.0"):
        tg.testing.assert_close({"w": tg.ones(2)}, {"w": tg.tensor([1.0, 2.0])})


def test_a_16_bit_image_keeps_its_values_or_is_refused(tmp_path):
    Image.fromarray(np.array([[3, 60000]], np.uint16)).save(path := tmp_path / "scan.png")
    assert io.read_image(path).tolist() == [[[3, 60000]]]
    with pytest.raises(RuntimeError, match="16-bit"):
        io.read_image(path, "RGB")


def test_a_transform_is_a_whole_module():
    chosen = transforms.RandomChoice(tg.nn.ModuleList([transforms.Lambda(tg.nn.ReLU())]))
    twin = pickle.loads(pickle.dumps(tg.nn.Sequential(transforms.Resize(2), chosen).eval()))
    assert twin(-tg.ones(1, 4, 4)).tolist() == [[[0, 0], [0, 0]]]
    assert [module.training for module in twin.modules()] == [False] * 6
