"""Run a script with whatever `import torch` gives, and note what each backward pass does.

`python recording.py script.py` does so on tinygrad_edu, and prints the notes as JSON.
"""

import contextlib
import io
import json
import runpy
import sys
from unittest import mock


class FirstStepDone(Exception):
    pass


def record(torch, script):
    """The first step in float32, and the whole run in float64."""
    return {
        "first": _run(torch, script, torch.float32, stop_early=True),
        "whole": _run(torch, script, torch.float64, stop_early=False),
    }


def _run(torch, script, dtype, stop_early):
    backward, add_group = torch.Tensor.backward, torch.optim.Optimizer.add_param_group
    losses, groups, gradients, printed = [], [], [], io.StringIO()

    def noting_group(optimizer, group):
        add_group(optimizer, group)
        groups.append(optimizer.param_groups[-1])

    def noting_loss(loss):
        backward(loss)
        losses.append(loss.item())
        if stop_early:
            trained = [p for group in groups for p in group["params"] if p.grad is not None]
            gradients.extend(p.grad.flatten().tolist() for p in trained)
            raise FirstStepDone

    torch.set_default_dtype(dtype)
    try:
        with (
            mock.patch.object(torch.Tensor, "backward", noting_loss),
            mock.patch.object(torch.optim.Optimizer, "add_param_group", noting_group),
            contextlib.redirect_stdout(printed),
            contextlib.suppress(FirstStepDone),
        ):
            runpy.run_path(str(script), run_name="__main__")
    finally:
        torch.set_default_dtype(torch.float32)
    return {"losses": losses, "gradients": gradients, "printed": printed.getvalue()}


if __name__ == "__main__":
    import tinygrad_edu

    tinygrad_edu.alias_torch()
    print(json.dumps(record(tinygrad_edu, sys.argv[1])))
