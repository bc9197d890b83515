"""All that changes while a run goes on, but for its history, and how to put it back."""

import copy
import json
import random
from typing import Any

import numpy as np

from tinygrad_edu.core.values.generator import Generator
from tinygrad_edu.training.data.loaders import generators_of, streams_in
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


def _outside(run: Run) -> dict[str, Any]:
    """Python's and NumPy's global random streams, and those that the data sets hold."""
    found: dict[str, Any] = {"python": random, "numpy": np.random}
    for role, data in ("train", run.train), ("validation", run.validation):
        found |= streams_in(getattr(getattr(data, "loader", None), "dataset", None), role)
    return found


def outside_streams(run: Run) -> State:
    return {name: _state_of_stream(stream) for name, stream in _outside(run).items()}


def _state_of_stream(stream: Any) -> Any:
    if isinstance(stream, np.random.Generator):
        return json.dumps(stream.bit_generator.state, default=np.ndarray.tolist)  # 128-bit numbers
    if hasattr(stream, "getstate"):
        version, words, spare = stream.getstate()
        return version, np.array(words), spare
    return stream.get_state() if isinstance(stream, Generator) else stream.get_state(legacy=False)


def restore_outside_streams(run: Run, states: State) -> None:
    for name, stream in _outside(run).items():
        if name not in states:
            continue
        if isinstance(stream, np.random.Generator):
            stream.bit_generator.state = json.loads(states[name])
        elif hasattr(stream, "setstate"):
            version, words, spare = states[name]
            stream.setstate((version, tuple(words.tolist()), spare))
        else:
            stream.set_state(states[name])
