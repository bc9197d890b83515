"""`tinygrad-edu run`, which can write the page of a script's first backward pass."""

import sys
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
    events.optimizer_made.append(explainer.optimizers.append)
    events.before_backward.append(explainer.explain)
    exit_code = run_script(script, args)
    if explainer.problem:
        print(f"No page was written: {explainer.problem}", file=sys.stderr)
    return exit_code or int(bool(explainer.problem))


class _Explainer:
    def __init__(self, page: Path) -> None:
        self.page, self.is_done = page, False
        self.optimizers: list[tg.optim.Optimizer] = []
        self.problem: str | None = "the script never called backward()."

    def explain(self, outputs: list[tg.Tensor], start: dict[Any, Any]) -> None:
        if self.is_done or events.is_muted.on:
            return
        self.is_done, loss = True, outputs[0]
        events.optimizer_made.remove(self.optimizers.append)
        try:
            walk = tg.Backprop(loss, gradient=tg.tensor(start[source_of(loss)]))
            walk.finish()
            walk.save(self.page, self._optimizer_of(walk))
        except (ValueError, RuntimeError, OSError, ImportError) as error:  # the script may be fine
            self.problem = str(error)
        else:
            self.problem = None
            print(f"Wrote {self.page}", file=sys.stderr)
        self.optimizers.clear()

    def _optimizer_of(self, walk: tg.Backprop) -> tg.optim.Optimizer | None:
        """The only optimizer that this pass feeds. Of several, we cannot tell which will step."""
        fed = [
            optimizer
            for optimizer in self.optimizers
            if any(walk.grad(param) is not None for param in optimizer._all_params())
        ]
        return fed[0] if len(fed) == 1 and not isinstance(fed[0], tg.optim.LBFGS) else None
