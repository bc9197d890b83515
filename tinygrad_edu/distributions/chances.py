"""A choice is described by `probs`, or by `logits`, which a model can give directly.

Each is worked out from the other when it is first read. That is recorded even under `no_grad`,
because a later `log_prob` will use the same tensor.
"""

import numpy as np

from tinygrad_edu._tensor import Tensor


def which_given(probs: object, logits: object) -> str:
    if (probs is None) == (logits is None):
        raise ValueError("Give either `probs` or `logits`, and not both.")
    return "logits" if probs is None else "probs"


def off_the_ends(probs: Tensor) -> Tensor:
    """Keep probabilities from exactly 0 and 1, so that their logs are finite."""
    eps = float(np.finfo(probs._array.dtype).eps)
    return probs.clamp(eps, 1 - eps)
