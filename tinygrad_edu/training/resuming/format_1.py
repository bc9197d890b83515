"""What is needed to go on from a checkpoint of format 1."""

from numbers import Real
from typing import Any

import numpy as np

from tinygrad_edu import nn
from tinygrad_edu.core.base import Array, raw
from tinygrad_edu.datasets.preparing import ranks_in_class
from tinygrad_edu.training.data.losses import loss_setting
from tinygrad_edu.training.options import Options
from tinygrad_edu.training.resuming.settings import name_in_group
from tinygrad_edu.training.resuming.state import State


def split_rows(count: int, held_out: int, labels: Array | None, seed: int) -> tuple[Array, Array]:
    """Such a run held out a row of every class first. It has to keep its validation rows."""
    rows = np.random.default_rng(seed).permutation(count)
    if labels is not None:
        rank, size = ranks_in_class(labels[rows])
        turn = np.select([rank == size - 1, rank == 0], [1, 0], (rank + 0.5) / size)
        rows = rows[np.argsort(turn, kind="stable")]
    return np.sort(rows[held_out:]), np.sort(rows[:held_out])


def identity(options: Options) -> dict[str, Any]:
    """What it recorded in place of the settings."""
    found: dict[str, Any] = {
        "layers": [_layer(module) for module in options.model.modules()],
        "loss options": [
            np.asarray(raw(loss_setting(options.loss, name, None))).tolist()
            for name in ("reduction", "weight", "pos_weight", "label_smoothing", "ignore_index")
        ],
    }
    for name, value in options.optimizer.defaults.items():
        parts = value if isinstance(value, tuple | list) else [value]
        found[f"the optimizer's {name}"] = [float(part) for part in parts if isinstance(part, Real)]
    return found


def upgraded(saved: State, now: State) -> State:
    """It did not record how the run started. `now` stands for that, where nothing shows else."""
    settings, start = dict(now["settings"]), dict(now["settings"])
    for number, group in enumerate(saved["optimizer"]["param_groups"]):
        for key, value in group.items():
            if (name := name_in_group(number, key)) in settings:
                settings[name] = value
                if key == "weight_decay" or (key == "lr" and number and not now["scheduler"]):
                    start[name] = value
    schedule = now | {
        "settings": settings,
        "scheduler": saved["scheduler"],
        "random": saved["random"],
    }
    return (
        saved | schedule | {"start": now | {"settings": start}, "at_best": schedule, "streams": {}}
    )


def _layer(module: nn.Module) -> str:
    share = getattr(module, "p", None)
    return type(module).__name__ + (f" {share:g}" if isinstance(share, Real) else "")
