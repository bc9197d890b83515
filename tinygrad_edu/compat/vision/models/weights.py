"""Published weights, and the one way in which each model gets its own."""

import enum
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.compat.hub import load_state_dict_from_url
from tinygrad_edu.compat.vision.transforms import InterpolationMode
from tinygrad_edu.compat.vision.transforms import functional as F
from tinygrad_edu.core.values.dtypes import float32
from tinygrad_edu.nn.functional.checks import warn
from tinygrad_edu.operations.making.random_fills import will_be_overwritten

SOURCE = "https://download.pytorch.org/models/"
# The 1,000 classes of the ImageNet challenge (Russakovsky et al., 2015), as torchvision names them.
_CLASSES = Path(__file__).with_name("imagenet_classes.txt").read_text("utf-8").splitlines()

MODELS: dict[str, tuple[Callable[..., Any], type[WeightsEnum]]] = {}


class ImageClassification(nn.Module):
    """Prepares an image as those were that the weights were tested on: resize, crop, normalize."""

    def __init__(
        self,
        *,
        crop_size: int,
        resize_size: int = 256,
        mean: tuple[float, ...] = (0.485, 0.456, 0.406),
        std: tuple[float, ...] = (0.229, 0.224, 0.225),
        interpolation: InterpolationMode = InterpolationMode.BILINEAR,
        antialias: bool = True,
    ) -> None:
        super().__init__()
        self.crop_size, self.resize_size = [crop_size], [resize_size]
        self.mean, self.std = list(mean), list(std)
        self.interpolation, self.antialias = interpolation, antialias

    def forward(self, img: Any) -> Tensor:
        img = F.resize(img, self.resize_size, self.interpolation, antialias=self.antialias)
        img = F.center_crop(img, self.crop_size)
        pixels = img if isinstance(img, Tensor) else F.pil_to_tensor(img)
        return F.normalize(F.convert_image_dtype(pixels, float32), self.mean, self.std)

    def extra_repr(self) -> str:
        shown = ("crop_size", "resize_size", "mean", "std", "interpolation")
        return "\n".join(f"  {name}={getattr(self, name)}" for name in shown)


@dataclass(eq=False)
class Weights:
    """Where a file of weights is, how to prepare images for it, and facts about it."""

    url: str
    transforms: Callable[..., Any]
    meta: dict[str, Any]


class WeightsEnum(enum.Enum):
    """The published weights of one model, such as `ResNet18_Weights`. `DEFAULT` is the best."""

    __reduce_ex__ = enum.pickle_by_enum_name  # type: ignore[assignment]

    def __init__(self, weights: Weights) -> None:
        self.url, self.transforms, self.meta = weights.url, weights.transforms, weights.meta

    @classmethod
    def verify(cls, obj: Any) -> Self | None:
        """The member that a `weights=` argument means, given as itself or by name."""
        if isinstance(obj, str):
            obj = obj.removeprefix(f"{cls.__name__}.")
            if obj not in cls.__members__:
                raise KeyError(f"{cls.__name__} has {', '.join(cls.__members__)}, but no {obj}.")
            return cls[obj]
        if obj is None or isinstance(obj, cls):
            return obj
        raise TypeError(f"`weights` must be one such as {cls.__name__}.DEFAULT, not {obj!r}.")

    def get_state_dict(self, *args: Any, **kwargs: Any) -> Any:
        """The weights themselves, downloaded if the cache lacks them."""
        return load_state_dict_from_url(self.url, *args, **kwargs)

    def __repr__(self) -> str:
        return str(self)


def published(file: str, crop: int = 224, resize: int = 256, **preparation: Any) -> Weights:
    """Weights for ImageNet. The file's name ends in the start of its SHA-256."""
    transforms = partial(ImageClassification, crop_size=crop, resize_size=resize, **preparation)
    return Weights(f"{SOURCE}{file}.pth", transforms, {"categories": _CLASSES})


def define(
    title: str,
    architecture: partial[Any],
    needed_by: Callable[[Any], dict[str, Any]] = lambda weights: {},
    **versions: Weights,
) -> tuple[Callable[..., Any], Any]:
    """A model's function and its weights: `resnet18` and `ResNet18_Weights` for "ResNet18".

    `needed_by` gives the settings that some weights fix, besides the number of classes.
    """
    module = architecture.func.__module__
    members = {f"IMAGENET1K_{version}": weights for version, weights in versions.items()}
    members["DEFAULT"] = versions.get("V2", versions["V1"])
    choices: Any = WeightsEnum(f"{title}_Weights", members, module=module)  # type: ignore[call-arg, arg-type]

    def build(
        pretrained: Any = None, *, weights: Any = None, progress: bool = True, **settings: Any
    ) -> Any:
        weights = pretrained if weights is None else weights
        if isinstance(weights, int):  # True or False, as older scripts have it
            weights = choices.IMAGENET1K_V1 if weights else None
            warn(f"`pretrained` is deprecated. Write `weights={weights}`.")
        if (weights := choices.verify(weights)) is None:
            return architecture(**settings)
        for name, value in {"num_classes": len(_CLASSES), **needed_by(weights)}.items():
            if settings.setdefault(name, value) != value:
                raise ValueError(
                    f"{weights} needs {name}={value}, not {settings[name]}. For classes of your "
                    "own, load the weights first and then replace the model's last layer."
                )
        state = weights.get_state_dict(progress=progress, check_hash=True)
        with will_be_overwritten.set(True):
            model = architecture(**settings)
        model.load_state_dict(state)
        return model

    build.__name__ = build.__qualname__ = title.lower()
    build.__module__ = module
    build.__doc__ = f"A {title}: untrained, or with `weights` such as `{title}_Weights.DEFAULT`."
    MODELS[title.lower()] = build, choices
    return build, choices
