"""Read learning curves as a teacher would."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from tinygrad_edu.training.history import History

_FEWEST_EPOCHS = 5


def findings_in(history: History, target_loss: float | None) -> dict[str, str]:
    train = np.array(history.train_metrics.get("loss") or history.train_loss)
    val, start = np.array(history.val_loss), history.start["train"]
    if "diverged" in history.stop_reason or (len(train) and train[-1] > 1.5 * abs(start)):
        return {"rate too high": "The training loss grew. Lower the learning rate tenfold."}
    if len(train) < _FEWEST_EPOCHS:
        return {"too short": f"{len(train)} epochs are too few to read."}

    if np.ptp(np.append(train, start)) <= 1e-5 * abs(start):
        return {
            "rate too low": f"The training loss has not moved from {start:.3g}. Unless the model "
            "was trained already, raise the learning rate a hundredfold."
        }

    findings = {}
    gain, half = start - train[-1], train[len(train) // 2 :]
    late_gain = half[0] - half[-1]
    # Jumps are judged against all that was learned, since a loss near 0 always jitters.
    jumps = np.diff(half).clip(min=0).mean()
    is_jumpy = jumps > 0.02 * max(start - train.min(), 0) and jumps > 0.02 * abs(half.mean())
    is_slow = 0 < gain < 0.5 * abs(start) and late_gain > min(0.3 * gain, 0.05 * abs(start))
    misses_target = target_loss is not None and train.min() > target_loss
    is_falling = half[len(half) // 2] - half[-1] > 0.05 * abs(half[-1]) and late_gain > 10 * jumps
    is_crawling = (is_slow or (misses_target and is_falling)) and not is_jumpy
    if is_jumpy:
        findings["rate too high"] = (
            "The training loss jumps up and down, and does not settle. Lower the learning rate, "
            "or use larger batches."
        )
    elif is_crawling:
        findings["rate too low"] = (
            f"The training loss is still falling steadily, and has only come from {start:.3g} to "
            f"{train[-1]:.3g}. Raise the learning rate, or train for longer."
        )
    if len(val):
        best = int(val.argmin())
        end = float(np.median(val[max(best, len(val) - 3) :]))
        # A small validation set can sit well above the training set by chance, and drift a little.
        rise, gap = (1.1, 3) if end > 3 * train[-1] else (1.25, 1.3)
        parted = end > rise * val[best] and train[-1] < train[best] and end > gap * train[-1]
        is_far_apart = val[best] > 2 * train[best] and val[best] - train[best] > 0.15 * abs(start)
        if (parted and end - val[best] > 0.02 * abs(start)) or is_far_apart:
            findings["overfitting"] = (
                f"High variance. The training loss fell to {train[-1]:.3g}, but the validation "
                f"loss was lowest at epoch {best} ({val[best]:.3g}) and ended at {val[-1]:.3g}. "
                "Get more data, add l2 or dropout, use a smaller model, or stop early."
            )
    if misses_target and not (is_jumpy or is_crawling):
        findings["underfitting"] = (
            f"High bias. Even the training loss stays at {train.min():.3g}, above the target of "
            f"{target_loss:.3g}. Use a larger model, better features or a weaker penalty. More "
            "data will not help."
        )
    return findings
