"""Expressions to compare with torchvision, whose answers are kept in torchvision_answers.npz.

The tests read its answers from that file, so they run without torchvision. After changing a case,
run this module where torchvision is installed (it was 0.29.2).
"""

import io
from pathlib import Path

import numpy as np
from PIL import Image

ANSWERS = Path(__file__).with_name("torchvision_answers.npz")

_ON_ANY_IMAGE = [
    "Resize(5)",
    "Resize((12, 7))",
    "Resize([6], max_size=7)",
    "Resize(14, Mode.BICUBIC)",
    "Resize((4, 13), Mode.NEAREST)",
    "Resize((4, 5), antialias=False)",
    "CenterCrop(4)",
    "CenterCrop((12, 5))",
    "Pad(1)",
    "Pad((1, 2), fill=1)",
    "Pad((2, -1, 0, 1))",
    "Pad((1, 2, 3, 0), padding_mode='reflect')",
    "Pad(2, padding_mode='edge')",
    "Pad(2, padding_mode='symmetric')",
    "Grayscale()",
    "Grayscale(3)",
    "RandomHorizontalFlip()",
    "RandomVerticalFlip(0.7)",
    "RandomGrayscale(0.5)",
    "RandomApply([T.RandomVerticalFlip()], 0.6)",
    "RandomCrop(6)",
    "RandomCrop((9, 12))",
    "RandomCrop(8, padding=2, padding_mode='reflect')",
    "RandomCrop(11, pad_if_needed=True)",
    "RandomResizedCrop(5)",
    "RandomResizedCrop((4, 6), scale=(0.9, 1), ratio=(0.2, 0.3))",
    "RandomRotation(40)",
    "RandomRotation((10, 80), Mode.BILINEAR, center=(3, 4), fill=1)",
    "RandomAffine(0, translate=(0.3, 0.3))",
    "RandomAffine(30, (0.2, 0.1), (0.8, 1.2), 15, fill=1)",
    "RandomAffine(5, shear=(-9, 9, 5, 20), interpolation=Mode.BILINEAR, center=(2, 5))",
    "ColorJitter(0.4, 0.4, 0.4, 0.2)",
    "ColorJitter(contrast=(0.2, 2))",
]
_IMAGES = ["photo", "grey", "floats", "levels"]
_PRINTED = (
    "[T.Resize(3), T.CenterCrop(3), T.RandomCrop(3, 1), T.RandomHorizontalFlip(), T.Pad(1), "
    "T.RandomRotation(5), T.ColorJitter(0.1), T.ToTensor(), T.Normalize((0.5,), (0.5,))]"
)

CASES = [
    *(f"T.{transform}({image})" for transform in _ON_ANY_IMAGE for image in _IMAGES),
    *(f"v2.{transform}(photo)" for transform in _ON_ANY_IMAGE),
    *(f"T.ToTensor()(photo.convert({mode!r}))" for mode in ["RGB", "RGBA", "L", "1", "F", "I"]),
    "T.ToTensor()(np.array(photo)[::-1].copy())",
    "T.ToTensor()(np.array(grey) / 2)",
    "T.PILToTensor()(photo)",
    "T.ToPILImage()(floats)",
    "T.ToPILImage()(levels[0])",
    "T.ToPILImage('HSV')(levels).convert('RGB')",
    "T.ToPILImage()(np.array(photo))",
    "T.ConvertImageDtype(torch.uint8)(floats)",
    "T.ConvertImageDtype(torch.float64)(levels)",
    "T.Normalize([0.4, 0.5, 0.6], [0.2, 0.3, 0.4])(floats)",
    "T.Normalize(0.5, 0.5)(batch)",
    "T.Normalize((0.5,), (2,), inplace=True)(floats) + floats",
    "T.Resize(4)(batch)",
    "T.Resize((3, 4), Image.LANCZOS)(photo)",
    "T.Resize(4)(photo.rotate(90, expand=True))",
    "T.RandomRotation(50, expand=True, fill=(9, 8, 7))(photo)",
    "T.Pad(1, (9, 8, 7))(photo)",
    "T.Pad(1, padding_mode='edge')(photo.convert('P'))",
    "T.Compose([T.ToTensor(), T.Lambda(torch.flatten)])(grey)",
    "torch.nn.Sequential(T.RandomCrop(4), T.ColorJitter(0.3, 0.3, 0.3, 0.3))(batch)",
    f"repr(T.Compose({_PRINTED}))",
    "T.functional.crop(floats, -2, 9, 5, 6)",
    "T.functional.rotate(floats, 30, Mode.BILINEAR)",
    "v2.Compose([v2.ToImage(), v2.ToDtype(torch.float32, scale=True)])(photo)",
    "v2.ToDtype(torch.float32)(v2.ToImage()(grey))",
    "utils.make_grid(batch)",
    "utils.make_grid(list(batch[:, :1]), nrow=2, padding=1, pad_value=0.5)",
    "utils.make_grid(batch * 4 - 1, normalize=True)",
    "utils.make_grid(batch, normalize=True, scale_each=True)",
    "utils.make_grid(batch, normalize=True, value_range=(0.2, 0.6))",
    "utils.make_grid(levels[0])",
    "utils.make_grid(batch.requires_grad_())",
    "utils.save_image(batch * 1.2 - 0.1, file, 'png', nrow=2) or Image.open(file)",
]


def answer(torch, torchvision, case):
    """For three seeds: what the case gives, and the next random number. As (kinds, values)."""
    pixels = np.random.RandomState(0).randint(0, 256, (9, 12, 3), np.uint8)
    transforms = torchvision.transforms
    kinds, values = [], []
    for seed in range(3 if "Random" in case or "Jitter" in case else 1):
        levels = torch.tensor(pixels.transpose(2, 0, 1).copy())
        names = {
            "photo": Image.fromarray(pixels),
            "grey": Image.fromarray(pixels[..., 0]),
            "levels": levels,
            "floats": levels / 255,
            "batch": torch.stack([levels[:, i : i + 5, :6] / (255 + 99 * i) for i in range(3)]),
            "file": io.BytesIO(),
        }
        names |= {"torch": torch, "np": np, "Image": Image, "utils": torchvision.utils}
        names |= {"T": transforms, "v2": transforms.v2, "Mode": transforms.InterpolationMode}
        torch.manual_seed(seed)
        result = eval(case, names)
        if isinstance(result, str):
            return result, np.zeros(0)
        array = np.asarray(result)
        kind = result.mode if isinstance(result, Image.Image) else result.dtype
        kinds.append(f"{kind} {array.shape}, then {torch.rand(1).item()}")
        values.append(array.ravel())
    return "; ".join(kinds), np.concatenate(values)


if __name__ == "__main__":
    import torch
    import torchvision.transforms.v2

    kinds, values = zip(*(answer(torch, torchvision, case) for case in CASES), strict=True)
    np.savez_compressed(
        ANSWERS,
        cases=CASES,
        kinds=kinds,
        ends=np.cumsum([len(part) for part in values]),
        values=np.concatenate(values).astype(np.float32),
    )
