"""Find what the user has changed since a checkpoint was written, and apply it or name it."""

from typing import Any

from tinygrad_edu.training.resuming.settings import GROUP, is_same, name_in_group
from tinygrad_edu.training.resuming.state import State


class Changes:
    """`state` is the `saved` one with the changes that can be applied. `refused` names the others.

    `now` is how the run's objects stand. `left` is how an earlier fit left those same objects, or
    None if they are new. A group's settings may change on such objects, or after a divergence.
    """

    def __init__(self, saved: State, now: State, left: State | None) -> None:
        self.saved, self.now, self.left = saved, now, left
        self.earlier = [saved["start"], *filter(None, [left])]
        self.may_change_groups = left is not None or saved.get("has_diverged", False)
        self.state = saved | {"settings": dict(saved["settings"])}
        self.refused: list[str] = []
        for name, value in now["settings"].items():
            self._compare_setting(name, value)
        if now["scheduler"]:
            earlier = [state["scheduler"] for state in self.earlier if state["scheduler"]]
            self.state["scheduler"] = self._merged(
                saved["scheduler"], now["scheduler"], earlier, ""
            )
            if left is not None and saved.get("has_diverged"):
                for number in range(len(saved["members"])):
                    self._scale_schedule(number, left)
        for key in "frozen", "in_eval_mode":
            if now[key] not in [state[key] for state in self.earlier]:
                self.state[key] = now[key]
        if now["members"] not in [state["members"] for state in (saved, *self.earlier)]:
            self.refused.append("the parameters of the optimizer's groups")

    def _compare_setting(self, name: str, value: Any) -> None:
        is_in_a_group = name.startswith(GROUP)
        earlier = [self.left] if self.left and is_in_a_group else [self.saved, *self.earlier]
        values = [state["settings"][name] for state in earlier if name in state["settings"]]
        if not values or any(is_same(value, other) for other in values):
            return
        if not (is_in_a_group and self.may_change_groups):
            self.refused.append(name)
            return
        at_start = self.saved["start"]["settings"].get(name)
        if self.left is None and self.now["scheduler"] and name.split()[2] == "lr" and at_start:
            value = value * self.saved["settings"][name] / at_start  # keep the decay so far
        self.state["settings"][name] = value

    def _scale_schedule(self, group: int, left: State) -> None:
        """A rate that was lowered by hand lowers the whole schedule, which would else undo it."""
        name, settings = name_in_group(group, "lr"), self.state["settings"]
        now, last, saved = (state["settings"].get(name) for state in (self.now, left, self.saved))
        if not last or now == last or not is_same(self.now["scheduler"], left["scheduler"]):
            return
        factor = now / max(last, saved)
        for key in "lr", "initial_lr", "max_lr", "min_lr":
            if (name := name_in_group(group, key)) in settings:
                settings[name] = self.saved["settings"][name] * factor
        schedulers = [self.state["scheduler"]]
        for scheduler in schedulers:
            schedulers += scheduler.get("_schedulers", [])
            for key in scheduler.keys() & {"base_lrs", "max_lrs", "_last_lr"}:
                rates = enumerate(scheduler[key])
                scheduler[key] = [rate * factor if n == group else rate for n, rate in rates]

    def _merged(self, saved: Any, now: Any, earlier: list[Any], key: str) -> Any:
        """One entry of the scheduler's state. Its rates follow the optimizer's."""
        if any(is_same(now, other) for other in (saved, *earlier)):
            return saved
        if isinstance(now, dict) and key in ("", "_schedulers"):
            return saved | {
                name: self._merged(saved[name], now[name], [e.get(name) for e in earlier], name)
                for name in sorted(saved.keys() & now.keys())
            }
        if key == "_schedulers" and all(len(other) == len(now) for other in (saved, *earlier)):
            parts = zip(saved, now, *earlier, strict=True)
            return [self._merged(old, new, others, key) for old, new, *others in parts]
        if not (key.endswith(("_lr", "_lrs")) and (self.may_change_groups or self.refused)):
            self.refused.append(f"the scheduler's {key}")
        return now
