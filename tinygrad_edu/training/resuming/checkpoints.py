"""Save a run after each epoch, so that it can go on as if it had never stopped."""

import copy
import math
import os
import weakref
from dataclasses import replace
from typing import Any

from tinygrad_edu import optim, serialization
from tinygrad_edu.core.observers.interrupts import held
from tinygrad_edu.training.loop import Run
from tinygrad_edu.training.resuming import format_1
from tinygrad_edu.training.resuming.changes import Changes
from tinygrad_edu.training.resuming.file import FORMAT, Curves, history_from
from tinygrad_edu.training.resuming.identity import identity_of, loss_check, monitor_check
from tinygrad_edu.training.resuming.settings import is_same
from tinygrad_edu.training.resuming.state import (
    State,
    outside_streams,
    restore,
    restore_outside_streams,
    schedule_of,
    state_of,
)
from tinygrad_edu.training.stopping import EarlyStopping

# How the last fit left each optimizer's run. What differs from that, the user has changed since.
_left: dict[weakref.ref[optim.Optimizer], State] = {}


def has_old_split(saved: State | None) -> bool:
    return saved is not None and saved.get("has_old_split", True)


def _differences(saved: State, now: State) -> list[str]:
    return [key for key, value in now.items() if saved.get(key, value) != value]


class Checkpoints:
    def __init__(self, path: str | os.PathLike[str], run: Run, saved: State | None) -> None:
        self.path, self.run, self.identity = os.fspath(path), run, identity_of(run)
        self.start = self.at_best = schedule_of(run)
        self.curves, self.has_old_split = Curves(), has_old_split(saved)
        self.streams_at_start = outside_streams(run)
        if saved is not None:
            self._resume(saved if saved["trainer_format"] == FORMAT else self._from_format_1(saved))
        self.before_any_step = None if saved else copy.deepcopy(self._as_it_stands())

    # Saving

    def save(self) -> None:
        with held:
            serialization.save(self._as_it_stands(), self.path)

    def _as_it_stands(self) -> State:
        run, state = self.run, state_of(self.run)
        state["owes_a_call"] = run.owes_a_call
        if run.stopping.best_epoch == run.history.epochs - 1:
            self.at_best = {key: state[key] for key in self.start}
        state["loss_check"] = loss_check(run, self.identity)
        state["monitor_check"] = monitor_check(run, self.identity)
        return self._whole(state, run.stopping, self.curves.packed(vars(run.history)))

    def go_back_to_the_best_epoch(self) -> None:
        """After a divergence, the later epochs are of no use, and the rate has to change."""
        if not os.path.exists(self.path):
            return
        run = self.run
        epochs = 0 if run.stopping.best_epoch is None else run.stopping.best_epoch + 1
        history = replace(history_from(vars(run.history), epochs), stop_reason="")
        state = state_of(run) | self.at_best
        state["has_diverged"] = True
        groups = state["optimizer"]["param_groups"]
        del groups[len(state["members"]) :]
        stopping = replace(run.stopping, epochs_waited=0)
        serialization.save(self._whole(state, stopping, Curves().packed(vars(history))), self.path)

    def _streams_drawn_from(self) -> State:
        streams = outside_streams(self.run).items()
        return {k: v for k, v in streams if not is_same(v, self.streams_at_start.get(k))}

    def _whole(self, state: State, stopping: EarlyStopping, history: Any) -> State:
        return state | {
            "trainer_format": FORMAT,
            "identity": self.identity,
            "has_old_split": self.has_old_split,
            "start": self.start,
            "at_best": self.at_best,
            "streams": self._streams_drawn_from(),
            "stopping": vars(stopping),
            "history": history,
        }

    def note_the_end(self) -> None:
        run, state = self.run, self.before_any_step
        if state and run.history.interrupted and not os.path.exists(self.path):
            # With no file, resuming would start from the middle of the first epoch.
            streams = {name: self.streams_at_start[name] for name in self._streams_drawn_from()}
            serialization.save(state | {"streams": streams}, self.path)
        _left[weakref.ref(run.options.optimizer, _left.pop)] = schedule_of(run)

    # Resuming

    def _resume(self, saved: State) -> None:
        run, left = self.run, _left.get(weakref.ref(self.run.options.optimizer))
        known = dict(saved["identity"])
        if has_diverged := saved.get("has_diverged", False):
            del known["clip_grad_norm"]  # that is a cure too
        self._refuse(_differences(known, self.identity))
        changes = Changes(saved, self.start, left)
        self._refuse(changes.refused)
        before = state_of(run)
        restore(run, changes.state)
        for check, old, what in (
            (loss_check, saved.get("loss_check", math.nan), "the model or the loss"),
            (monitor_check, saved.get("monitor_check", math.nan), run.monitor),
        ):
            if abs(check(run, self.identity) - old) > 1e-3 * abs(old) + 1e-6:
                restore(run, before)
                self._refuse([f"what {what} computes"])
        restore_outside_streams(run, saved["streams"])
        self.streams_at_start |= dict.fromkeys(saved["streams"])
        if left is not None or not has_diverged:
            self.start = saved["start"]
        self.at_best = schedule_of(run) if has_diverged else saved["at_best"]
        run.stopping = EarlyStopping(**saved["stopping"])
        run.history = history_from(saved["history"])
        run.owes_a_call = saved.get("owes_a_call", False)
        run.compiled.choose_path(run.history)

    def _from_format_1(self, saved: State) -> State:
        old = format_1.identity(self.run.options)
        if weakref.ref(self.run.options.optimizer) not in _left:
            self._refuse(_differences(saved["identity"], old))
        identity = {key: value for key, value in saved["identity"].items() if key not in old}
        return format_1.upgraded(saved, self.start) | {"identity": identity}

    def _refuse(self, names: list[str]) -> None:
        if names:
            raise ValueError(
                f"{self.path} is from another run, which differed in: {', '.join(names)}. "
                "To start afresh, choose another file or delete this one."
            )
