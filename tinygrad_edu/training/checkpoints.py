"""Save a run after each epoch, so that it can go on as if it had never stopped."""

import hashlib
import os
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

from tinygrad_edu import nn, optim, serialization
from tinygrad_edu.core.base import raw
from tinygrad_edu.serialization.atomic import require_writable
from tinygrad_edu.training.compiled.epochs import require_compilable
from tinygrad_edu.training.data.batches import Rows
from tinygrad_edu.training.data.tasks import loss_setting
from tinygrad_edu.training.history import History
from tinygrad_edu.training.loop import Run
from tinygrad_edu.training.scoring import name_of
from tinygrad_edu.training.stopping import EarlyStopping, copy_weights, restore_weights

FORMAT = 1

# The options that shape the epochs already run. Others, such as max_epochs, may change.
_FIXED_OPTIONS = ("batch_size", "shuffle", "seed", "l1", "l2", "min_delta")


def check_file(path: str | os.PathLike[str] | None, resume: bool, is_own: bool) -> None:
    """Refuse now what would fail after the first epoch, or would overwrite another run."""
    if path is None:
        if resume:
            raise ValueError("resume=True needs a file: pass checkpoint=... to the Trainer.")
        return
    require_writable(path)
    if not resume and not is_own and os.path.exists(path):
        raise FileExistsError(
            f"The checkpoint {path} exists, and a new run would overwrite it. Pass "
            "resume=True to go on from it, or delete it to start afresh."
        )


class Checkpoints:
    def __init__(self, path: str | os.PathLike[str], run: Run) -> None:
        self.path, self.run, self.identity = os.fspath(path), run, _identity(run)
        loaders = [getattr(data, "loader", None) for data in (run.train, run.validation)]
        own = [getattr(loader, "generator", None) for loader in loaders]
        self.generators = [run.generator, *filter(None, own)]

    def save(self) -> None:
        run, scheduler = self.run, self.run.options.scheduler
        state = {
            "trainer_format": FORMAT,
            "identity": self.identity,
            "weights": copy_weights(run.model),
            "optimizer": run.options.optimizer.state_dict(),
            "scheduler": None if scheduler is None else scheduler.state_dict(),
            "random": [generator.get_state() for generator in self.generators],
            "stopping": vars(run.stopping),
            "history": vars(run.history),
        }
        serialization.save(state, self.path)

    def resume(self) -> None:
        run, state = self.run, self._load()
        restore_weights(run.model, state["weights"])
        run.options.optimizer.load_state_dict(state["optimizer"])
        if run.options.scheduler is not None:
            run.options.scheduler.load_state_dict(state["scheduler"])
        for generator, saved in zip(self.generators, state["random"], strict=True):
            generator.set_state(saved)
        run.stopping, run.history = EarlyStopping(**state["stopping"]), History(**state["history"])
        if run.history.path == "compiled":  # a run keeps its path, or its bits would change
            require_compilable(run.descent, run.train)

    def _load(self) -> dict[str, Any]:
        state: dict[str, Any] = serialization.load(self.path)
        version = state.get("trainer_format") if isinstance(state, dict) else None
        if version is None:
            raise ValueError(f"{self.path} is not a checkpoint that a Trainer wrote.")
        if version != FORMAT:
            raise ValueError(
                f"{self.path} is of format {version}. Upgrade tinygrad_edu to read it."
            )
        saved = state["identity"]
        if changed := [key for key, now in self.identity.items() if saved.get(key, now) != now]:
            raise ValueError(
                f"{self.path} is from another run, which differed in: {', '.join(changed)}. "
                "To start afresh, choose another file or delete this one."
            )
        return state


def _identity(run: Run) -> dict[str, Any]:
    """What must be the same for a checkpoint to belong to this run."""
    options, digest = run.options, hashlib.sha256()
    for data in (run.train, run.validation):
        for array in (data.X, data.y) if isinstance(data, Rows) else ():
            digest.update(array.tobytes())
    return {
        **{name: float(getattr(options, name) or 0) for name in _FIXED_OPTIONS},
        "model": [[name, [*w.shape], w.dtype.name] for name, w in run.stopping.weights.items()],
        "layers": [_layer(module) for module in run.model.modules()],
        "loss": name_of(options.loss),
        "loss options": [
            np.asarray(raw(loss_setting(options.loss, name, None))).tolist()
            for name in ("reduction", "weight", "pos_weight", "label_smoothing", "ignore_index")
        ],
        "optimizer": type(options.optimizer).__name__,
        # Resuming puts the saved settings back, so new ones would be ignored without a word.
        **{f"the optimizer's {name}": value for name, value in _settings(options.optimizer)},
        "scheduler": type(options.scheduler).__name__,
        "metrics": sorted(run.metrics),
        "monitor": [run.monitor, run.sign],
        "data or split": [len(run.train), len(run.validation or ()), digest.hexdigest()],
    }


def _layer(module: nn.Module) -> str:
    """What the shapes of the weights do not tell: the kind of a layer, and a dropout's share."""
    share = getattr(module, "p", None)
    return type(module).__name__ + (f" {share:g}" if isinstance(share, Real) else "")


def _settings(optimizer: optim.Optimizer) -> Iterator[tuple[str, list[float]]]:
    """The numbers that it was made with. A scheduler does not change these."""
    for name, value in optimizer.defaults.items():
        parts = value if isinstance(value, tuple | list) else [value]
        yield name, [float(part) for part in parts if isinstance(part, Real)]
