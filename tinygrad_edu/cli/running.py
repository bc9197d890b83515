"""`tinygrad-edu run`, which can write the page of a script's first backward pass."""

import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tinygrad_edu as tg
from tinygrad_edu.compat.runner import run_script
from tinygrad_edu.core.backward import source_of
from tinygrad_edu.core.observers import events


def run_and_explain(script: str, args: list[str], page: Path | None) -> int:
    if page is None:
        return run_script(script, args)
    explainer = _Explainer(page)
    events.before_backward.append(explainer.explain)
    events.before_step.append(explainer.add_update)
    events.optimizer_made.append(explainer.watch_own_step)
    exit_code = run_script(script, args)
    if explainer.problem:
        print(f"No page was written: {explainer.problem}", file=sys.stderr)
    return exit_code or int(bool(explainer.problem))


class _Explainer:
    """The page is written at the first backward pass, and again at each optimizer's first step."""

    def __init__(self, page: Path) -> None:
        self.page, self.has_begun = page, False
        self.walk: tg.Backprop | None = None
        self.stepped: weakref.WeakSet[tg.optim.Optimizer] = weakref.WeakSet()
        self.watched: set[type] = set()
        self.problem: str | None = "the script never called backward()."

    def explain(self, outputs: list[tg.Tensor], start: dict[Any, Any]) -> None:
        if self.has_begun or events.is_muted.on:
            return
        self.has_begun, loss = True, outputs[0]
        with self._noting_problems():
            walk = tg.Backprop(loss, gradient=tg.tensor(start[source_of(loss)]))
            walk.save(self.page)
            self.walk, self.problem = walk, None
            print(f"Wrote {self.page}", file=sys.stderr)

    def watch_own_step(self, optimizer: tg.optim.Optimizer) -> None:
        """A subclass that writes all of `step`, as is usual in PyTorch, announces none."""
        kind, step = type(optimizer), type(optimizer).step

        def announced(optimizer: tg.optim.Optimizer, *args: Any, **kwargs: Any) -> Any:
            if not args and not kwargs:  # a closure would run the model once more
                self.add_update(optimizer)
            return step(optimizer, *args, **kwargs)

        if step is not tg.optim.Optimizer.step and kind not in self.watched:
            self.watched.add(kind)
            kind.step = announced  # type: ignore[assignment]

    def add_update(self, optimizer: tg.optim.Optimizer) -> None:
        if self.walk is None or optimizer in self.stepped or events.is_muted.on:
            return
        self.stepped.add(optimizer)
        with self._noting_problems():
            if updates := self.walk._updates_of(optimizer, is_real=True):
                self.walk.updates += updates
                self.walk.save(self.page)

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RuntimeError, OSError, ImportError) as error:  # the script may be fine
            self.problem = str(error)
