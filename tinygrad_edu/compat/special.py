"""The special functions that we have, under their names in ``torch.special``."""

from typing import TYPE_CHECKING

import tinygrad_edu as tg
from tinygrad_edu.core.messages.missing import no_such_name

_SAME = "digamma erf erfc erfinv exp2 expm1 log1p log_softmax logit logsumexp sinc softmax xlogy"
_NAMES = {name: name for name in _SAME.split()} | {"expit": "sigmoid", "gammaln": "lgamma"}

__all__ = sorted(_NAMES)
globals().update({name: getattr(tg, ours) for name, ours in _NAMES.items()})

if not TYPE_CHECKING:

    def __getattr__(name):
        raise no_such_name("torch.special", name, __all__)
