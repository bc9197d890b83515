"""The transforms and grids give torchvision's images, and draw its random numbers."""

import numpy as np
import pytest
from PIL import Image

import tinygrad_edu as tg
from tests.compat.vision_cases import ANSWERS, CASES, answer
from tinygrad_edu.compat import vision
from tinygrad_edu.compat.vision import transforms as T


@pytest.fixture(scope="module")
def recorded():
    with np.load(ANSWERS) as file:
        answers = zip(file["kinds"], np.split(file["values"], file["ends"][:-1]), strict=True)
        return dict(zip(file["cases"], answers, strict=True))


@pytest.mark.parametrize("case", CASES)
def test_gives_what_torchvision_gives(recorded, case):
    kinds, values = answer(tg, vision, case)
    their_kinds, their_values = recorded[case]
    assert kinds == their_kinds
    # Bytes that were computed as floats may round the other way, but only here and there.
    gap = abs(values - their_values)
    if kinds.startswith("torch.uint8"):
        assert gap.max() <= 1 and gap.mean() < 0.02
    else:
        assert gap.max(initial=0) < 1e-5


GREY, TENSOR = Image.new("L", (4, 4)), tg.zeros(1, 4, 4)


@pytest.mark.parametrize(
    ("mistake", "error", "advice"),
    [
        (lambda: T.Normalize(0, 1)(GREY), TypeError, r"`ToTensor\(\)` before"),
        (lambda: T.Normalize([0] * 3, [1] * 3)(TENSOR), RuntimeError, "3 means.*1 channel"),
        (lambda: T.Normalize(0, 0)(TENSOR), ValueError, "divide by zero"),
        (lambda: T.ToTensor()(TENSOR), TypeError, "got Tensor"),
        (lambda: T.Resize(2)(np.zeros((4, 4))), TypeError, "ToPILImage"),
        (lambda: T.RandomCrop(5)(GREY), ValueError, "5 × 5 from an image of 4 × 4"),
        (lambda: T.ToPILImage()(tg.zeros(8, 8, 3)), ValueError, "up to 4 channels"),
        (lambda: T.RandomRotation(-5), ValueError, "degrees"),
        (lambda: T.ColorJitter(hue=0.6), ValueError, "hue"),
        (lambda: T.RandomRotation(5, expand=True)(TENSOR), NotImplementedError, "expand"),
        (lambda: T.RandomCorp, AttributeError, "`RandomCrop`"),
        (lambda: vision.ops, AttributeError, "torchvision has no attribute 'ops'"),
    ],
)
def test_a_mistake_is_explained(mistake, error, advice):
    with pytest.raises(error, match=advice):
        mistake()


def test_a_gradient_flows_back_through_the_transforms():
    image = tg.rand(3, 4, 5, dtype=tg.float64, requires_grad=True)
    steps = T.Compose([T.Pad(1), T.Resize(4), T.Grayscale(), T.Normalize(0.5, 2)])
    assert tg.autograd.gradcheck(steps, (image,))


@pytest.mark.parametrize("mode", ["CMYK", "HSV", "P", "1"])
def test_padding_keeps_the_values_of_any_mode(mode):
    image = Image.new("RGB", (1, 1), (200, 250, 90)).convert(mode)
    assert T.Pad(1, padding_mode="edge")(image).getcolors() == [(9, image.getpixel((0, 0)))]
