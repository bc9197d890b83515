"""An estimator pickles as plain data with a format number, so later versions can still read it.

Only a network with layers of the user's own has to go in as the object that it is.
"""

import inspect
from typing import Any

from tinygrad_edu import models, nn
from tinygrad_edu.core.base import Array, wrap
from tinygrad_edu.core.values.generator import Generator, using_generator
from tinygrad_edu.sklearn.scaling import Scale, ScaledNetwork
from tinygrad_edu.training import History

FORMAT = 2
_CHAINS: dict[str, Any] = {"MLP": models.MLP, "Sequential": nn.Sequential}


def as_plain_data(attributes: dict[str, Any]) -> dict[str, Any]:
    state = attributes | {"estimator_format": FORMAT}
    if isinstance(history := state.get("history_"), History):
        state["history_"] = vars(history)
    if type(model := state.get("model_")) is ScaledNetwork:
        scales = [s and [s.mean.numpy(), s.spread.numpy()] for s in (model.features, model.targets)]
        state["model_"] = {"network": _described(model.network) or model.network, "scales": scales}
    return state


def from_plain_data(state: dict[str, Any]) -> dict[str, Any]:
    """Format 1 held the objects themselves, and had no number."""
    state = dict(state)
    if (version := state.pop("estimator_format", 1)) > FORMAT:
        raise ValueError(f"This estimator is of format {version}. Upgrade tinygrad_edu to read it.")
    if isinstance(state.get("history_"), dict):
        state["history_"] = History(**state["history_"])
    if isinstance(model := state.get("model_"), dict):
        with using_generator(Generator()):  # making a layer draws weights
            network = _built(model["network"])
        features, targets = (pair and _scale(*pair) for pair in model["scales"])
        state["model_"] = ScaledNetwork(network, features, targets).eval()
    return state


def _scale(mean: Array, spread: Array) -> Scale:
    scale = Scale(mean[None])
    scale.mean, scale.spread = wrap(mean.copy()), wrap(spread.copy())
    return scale


def _described(module: nn.Module) -> dict[str, Any] | None:
    """One of our layers by its name, arguments and weights, or a chain of such. Otherwise None."""
    kind = type(module)
    if module._hooks is not None:
        return None
    if kind in _CHAINS.values():
        layers = {name: _described(layer) for name, layer in module.named_children()}
        is_whole = all(layers.values()) and len(layers) == len(module._modules)
        return {"kind": kind.__name__, "layers": layers} if is_whole else None
    if kind is not getattr(nn, kind.__name__, None) or module._modules:
        return None
    names = inspect.signature(kind).parameters.keys() - {"device", "dtype", "args", "kwargs"}
    arguments = {name: getattr(module, name, ...) for name in sorted(names)}
    if "bias" in arguments:
        arguments["bias"] = arguments["bias"] is not None
    if not all(isinstance(value, int | float | str | tuple | None) for value in arguments.values()):
        return None
    weights = {name: tensor.numpy() for name, tensor in module.state_dict().items()}
    return {"kind": kind.__name__, "arguments": arguments, "weights": weights}


def _built(described: Any) -> Any:
    if isinstance(described, nn.Module):
        return described
    if "layers" in described:
        chain = object.__new__(_CHAINS[described["kind"]])
        nn.Sequential.__init__(chain)
        for name, layer in described["layers"].items():
            chain.add_module(name, _built(layer))
        return chain
    layer = getattr(nn, described["kind"])(**described["arguments"])
    weights = {name: wrap(array.copy()) for name, array in described["weights"].items()}
    layer.load_state_dict(weights, assign=True)
    return layer
