"""The special functions that we have, under their names in ``torch.special``."""

import tinygrad_edu as tg
from tinygrad_edu.core.messages.missing import explain_missing_names

_SAME = "digamma erf erfc erfinv exp2 expm1 log1p log_softmax logit logsumexp sinc softmax xlogy"
_NAMES = {name: name for name in _SAME.split()} | {"expit": "sigmoid", "gammaln": "lgamma"}

__all__ = sorted(_NAMES)
globals().update({name: getattr(tg, ours) for name, ours in _NAMES.items()})

explain_missing_names(__name__)
