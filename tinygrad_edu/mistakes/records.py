"""What the checks remember between events. None of it keeps a graph or a model alive."""

import math
import threading
import weakref
from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from tinygrad_edu import nn, optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import tick
from tinygrad_edu.core.observers.provenance import Cut, Place

FIRST_STEPS = 3
"""A mistake in how a model is put together shows at once, so only these steps are searched."""

MOST_MODELS = 8


class EvalCall(NamedTuple):
    """A call of a model in eval mode, with a graph being recorded."""

    model: weakref.ref[nn.Module]
    place: Place
    moments: range  # the model's nodes that were made in these are this call's


class Recent:
    """What one thread has done lately."""

    def __init__(self) -> None:
        self.models: list[weakref.ref[nn.Module]] = []  # called with a graph being recorded
        self.calls_in_eval: deque[EvalCall] = deque(maxlen=MOST_MODELS)  # since the last backward
        # By the model's id: a call that a backward pass went through, and when that pass ended.
        self.trained_in_eval: dict[int, tuple[EvalCall, int]] = {}
        self.called_at = self.forward_at = self.backward_at = self.step_at = 0
        self.loss = math.nan
        self.loss_nodes: list[weakref.ref[Any]] = []
        self.passes: dict[int, int] = {}  # by a number for the place of the loss
        self.passes_since_step = 0
        self.lone_labels = 0  # weighted losses in a row that had a single label
        self.losses_since_step: set[float] = set()
        self.reached: list[weakref.ref[Tensor]] = []  # the leaves of the last searched pass
        self.made_in_forward: list[tuple[int, Place]] = []  # of those: (id, where it was made)
        self.cuts: dict[int, Cut] = {}  # by the id of each leaf behind the cut
        self.cuts_in_forward: set[Place] = set()
        self.cut_feeds_a_layer = self.cut_is_a_target = False  # in the last searched pass
        self.cut_places: set[Place] = set()
        self.twin_units: list[tuple[weakref.ref[Tensor], int, Place]] = []
        # Stale gradients, by their leaf's id, each with when its old part arrived.
        self.carried: dict[int, tuple[Callable[[], Tensor | None], int]] = {}
        self.searches_left = 0  # backward passes that will be searched for a new optimizer's sake
        self.met_bad_number = False

    def live_models(self) -> list[nn.Module]:
        return list({id(m): m for ref in self.models if (m := ref()) is not None}.values())

    def name_of(self, tensors: list[Tensor]) -> str:
        """Some parameters by their paths, for a message."""
        paths = {
            id(p): path for model in self.live_models() for path, p in model.named_parameters()
        }
        names = [
            f"`{paths[id(t)]}`" if id(t) in paths else f"a tensor of {list(t.shape)}"
            for t in tensors
        ]
        return ", ".join(names[:2]) + (f" and {len(names) - 2} more" if len(names) > 2 else "")


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.recent = Recent()


this_thread = _PerThread()


class Rise(NamedTuple):
    """A run of steps, each with a higher loss than the one before."""

    first_step: int
    first_loss: float
    last_step: int
    last_loss: float
    rate: float


def nothing() -> None:
    """Stands in for a weak reference that is dead."""


def alive(refs: Iterable[weakref.ref[Tensor]]) -> list[Tensor]:
    return [tensor for ref in refs if (tensor := ref()) is not None]


class Record:
    """What one optimizer has done."""

    def __init__(self) -> None:
        self.made_at = self.stepped_at = tick()
        self.steps = 0
        self.has_worked = False  # it has had a step with fresh gradients
        self.trained_in_train_mode = False
        self.times_cut: Counter[int] = Counter()  # by the id of the parameter
        self.witness: Callable[[], Tensor | None] = nothing  # a parameter that gets gradients
        self.idle_steps = self.idle_since = 0  # in a row, with a backward pass that passed it by
        self.idle_leaves: list[weakref.ref[Tensor]] = []  # where that pass went
        self.high_loss = math.nan  # twice the first, so that noise seldom reaches it
        self.rise: Rise | None = None
        self.told: set[str] = set()

    def is_news(self, kind: str) -> bool:
        is_new = kind not in self.told
        self.told.add(kind)
        return is_new


# A WeakKeyDictionary would run Python when an optimizer is freed, and a Ctrl-C there is lost.
records: dict[weakref.ref[optim.Optimizer], Record] = {}


def optimizers() -> list[tuple[optim.Optimizer, Record]]:
    """Every optimizer that is alive. It works from a copy, since other threads may be adding."""
    found = ((ref(), record) for ref, record in records.copy().items())
    return [(optimizer, record) for optimizer, record in found if optimizer is not None]
