"""What is known of a loss without running it."""

import functools
from collections.abc import Callable
from typing import Any, Literal

from tinygrad_edu import nn
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.nn import functional as F

type Loss = Callable[[Any, Any], Tensor]
type Kind = Literal["classes", "logit", "probability", "values"]

_KINDS: dict[Kind, tuple[Any, ...]] = {
    "classes": (nn.CrossEntropyLoss, F.cross_entropy, nn.NLLLoss, F.nll_loss),
    "logit": (nn.BCEWithLogitsLoss, F.binary_cross_entropy_with_logits),
    "probability": (nn.BCELoss, F.binary_cross_entropy),
    "values": (
        *(nn.MSELoss, nn.L1Loss, nn.HuberLoss, nn.SmoothL1Loss, nn.PoissonNLLLoss, nn.KLDivLoss),
        *(F.mse_loss, F.l1_loss, F.huber_loss, F.smooth_l1_loss, F.poisson_nll_loss, F.kl_div),
    ),
}


def kind_of(loss: Loss) -> Kind | None:
    """What one of our losses takes, or a subclass of one. None for a loss of the user's own."""
    function = loss.func if isinstance(loss, functools.partial) else loss
    for kind, known in _KINDS.items():
        if any(maker in known for maker in (function, *type(function).__mro__)):
            return kind
    return None


def is_built_in(loss: Loss) -> bool:
    """Whether it is one of those, with no `forward` of the user's in between."""
    return kind_of(loss) is not None and getattr(loss, "_forward_is_ours", True)


def loss_setting(loss: Loss, name: str, default: Any) -> Any:
    """An option of a loss module, or of a loss function given through `functools.partial`."""
    return getattr(loss, "keywords", {}).get(name, getattr(loss, name, default))


def is_summed(loss: Loss) -> bool:
    return bool(loss_setting(loss, "reduction", "mean") == "sum")
