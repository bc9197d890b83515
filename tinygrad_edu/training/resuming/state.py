"""All that changes while a run goes on, but for its history, and how to put it back."""

import copy
import random
from typing import Any

import numpy as np

from tinygrad_edu.core.values.generator import Generator
from tinygrad_edu.training.data.loaders import generators_of
from tinygrad_edu.training.loop import Run
from tinygrad_edu.training.resuming.settings import apply_settings, settings_of
from tinygrad_edu.training.stopping import copy_weights, restore_weights, trained_tensors

type State = dict[str, Any]


def schedule_of(run: Run) -> State:
    """The part that is not learned: the settings, the scheduler and the random streams."""
    options, tensors = run.options, trained_tensors(run.options)
    names = {tensor: name for name, tensor in tensors.items()}
    return {
        "settings": settings_of(options),
        "members": [[names[p] for p in g["params"]] for g in options.optimizer.param_groups],
        "frozen": [name for name, tensor in tensors.items() if not tensor.requires_grad],
        "in_eval_mode": [path for path, m in options.model.named_modules() if not m.training],
        "scheduler": options.scheduler and copy.deepcopy(options.scheduler.state_dict()),
        "random": [generator.get_state() for generator in generators_in(run)],
    }


def state_of(run: Run) -> State:
    weights = copy_weights(trained_tensors(run.options))
    return schedule_of(run) | {"weights": weights, "optimizer": run.options.optimizer.state_dict()}


def restore(run: Run, state: State) -> None:
    options, tensors = run.options, trained_tensors(run.options)
    restore_weights(tensors, state["weights"])
    groups = options.optimizer.param_groups
    del groups[len(state["members"]) :]
    for names in state["members"][len(groups) :]:  # a callback added these
        options.optimizer.add_param_group({"params": [tensors[name] for name in names]})
    options.optimizer.load_state_dict(state["optimizer"])
    if options.scheduler is not None:
        options.scheduler.load_state_dict(copy.deepcopy(state["scheduler"]))
    apply_settings(options, state["settings"])
    frozen, in_eval_mode = set(state["frozen"]), set(state["in_eval_mode"])
    for name, tensor in tensors.items():
        tensor._requires_grad = name not in frozen
    for path, module in options.model.named_modules():
        module.training = path not in in_eval_mode
    for generator, saved in zip(generators_in(run), state["random"], strict=False):
        generator.set_state(saved)


def generators_in(run: Run) -> list[Generator]:
    loaders = [getattr(data, "loader", None) for data in (run.train, run.validation)]
    attributes = [value for module in run.descent.modules() for value in vars(module).values()]
    held = [stream for loader in loaders for stream in generators_of(loader)] + attributes
    return [run.generator, *(value for value in held if isinstance(value, Generator))]


def outside_streams() -> State:
    """Python's and NumPy's global random streams, which a data set's transforms often draw from."""
    version, words, spare = random.getstate()
    return {"python": (version, np.array(words), spare), "numpy": np.random.get_state(legacy=False)}


def restore_outside_streams(streams: State) -> None:
    if "python" in streams:
        version, words, spare = streams["python"]
        random.setstate((version, tuple(words.tolist()), spare))
    if "numpy" in streams:
        np.random.set_state(streams["numpy"])
