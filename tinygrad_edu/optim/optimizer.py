"""What all optimizers share: groups of parameters, their state, and the loop over them."""

import copy
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Shape, Value, raw, wrap
from tinygrad_edu.core.observers import events
from tinygrad_edu.core.observers.provenance import user_place
from tinygrad_edu.core.recording.grad_mode import enable_grad
from tinygrad_edu.core.values.float_errors import QUIET
from tinygrad_edu.operations.gradients import clear_grads
from tinygrad_edu.optim.packing import Pack, can_pack
from tinygrad_edu.primitives.creation import full

type Params = Iterable[Tensor] | Iterable[dict[str, Any]] | Iterable[tuple[str, Tensor]]
type State = dict[str, Value]
type Settings = dict[str, Any]

_PLAIN_TYPES = frozenset([float, int, bool, list, tuple, type(None)])

required = object()
"""The default of a setting that has none, for optimizers of your own."""


class Optimizer:
    """Changes parameters so that the loss goes down. A subclass writes `update`, or all of `step`.

    `params` is a list of tensors, or of groups such as ``{"params": [...], "lr": 0.1}`` whose
    settings override the `defaults`.
    """

    def __init__(self, params: Params, defaults: Settings) -> None:
        if isinstance(params, Tensor) or not isinstance(params, Iterable):
            raise TypeError(
                f"An optimizer takes a list of tensors, not {type(params).__name__}. Pass "
                "`model.parameters()`, or `[w]` for one tensor."
            )
        given: list[Any] = list(params)
        if not given:
            raise ValueError(
                "The optimizer got an empty parameter list. `model.parameters()` can be read only "
                "once, and layers in a plain list are not in it: keep them in an nn.ModuleList."
            )
        self.defaults = defaults
        self.state: defaultdict[Tensor, State] = defaultdict(dict)
        self.param_groups: list[Settings] = []
        self._packs: dict[int, Pack] = {}
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)
        for listener in events.optimizer_made:
            listener(self)

    def add_param_group(self, param_group: Settings) -> None:
        """Start to train more parameters, with settings of their own."""
        params = param_group["params"]
        if isinstance(params, set):
            raise TypeError("A set has no order, so pass the parameters in a list.")
        params = [params] if isinstance(params, Tensor) else list(params)
        if params and isinstance(params[0], tuple):
            param_group["param_names"] = [name for name, _ in params]
            params = [param for _, param in params]
        taken = {id(param) for group in self.param_groups for param in group["params"]}
        for param in params:
            if not isinstance(param, Tensor):
                raise TypeError(
                    f"An optimizer can only change tensors, not {type(param).__name__}."
                )
            if not param.is_leaf:
                raise ValueError(
                    "An optimizer can only change leaves, and this tensor was computed from "
                    "others. Call `.requires_grad_()` last, after any scaling or conversion."
                )
            if id(param) in taken:
                raise ValueError("A parameter appears in more than one group.")
        param_group["params"] = params
        for name, default in self.defaults.items():
            if param_group.setdefault(name, default) is required:
                raise ValueError(f"{type(self).__name__} needs a value for `{name}`.")
        self.param_groups.append(param_group)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the last step's gradients. Without this, `backward` would add to them."""
        for group in self.param_groups:
            clear_grads(group["params"], set_to_none)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update each parameter that has a gradient. A `closure` is called first, for the loss."""
        loss = None if closure is None else enable_grad()(closure)()
        for listener in events.before_step:
            listener(self)
        place = user_place()
        for number, group in enumerate(self.param_groups):
            params = [param for param in group["params"] if param._grad is not None]
            settings = _as_numbers(group)
            if pack := self._pack_for(number, params):
                QUIET.copy().run(pack.update, self.update, settings)
            else:
                for param in params:
                    self._update_one(param, settings)
            for param in params:
                param._version.mark_written(place)
        return loss

    @np.errstate(all="ignore")
    def _update_one(self, param: Any, settings: Settings) -> None:
        stored = self.state[param]
        state = {name: raw(value) for name, value in stored.items()}
        self.update(param._array, param._grad._array, state, settings)
        for name, value in state.items():
            if value is not raw(stored.get(name)):
                stored[name] = wrap(np.asarray(value))

    def _pack_for(self, group_number: int, params: list[Tensor]) -> Pack | None:
        pack = self._packs.get(group_number)
        if pack is not None and pack.fits(params, self.state):
            return pack
        if not (hasattr(self.update, "is_elementwise") and can_pack(params, self.state)):
            return None
        pack = self._packs[group_number] = Pack(params, self.state)
        return pack

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_packs": {}}  # a copy of a pack would not share the state's memory

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_packs": {}} | state)  # one that PyTorch pickled has none

    def update(self, param: Value, grad: Value, state: State, settings: Settings) -> None:
        """Change one parameter in place, and its `state`, which is empty the first time.

        Like a derivative rule, it uses only operators and primitives, so it runs on arrays and
        on tensors alike. It must leave `grad` as it is.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `step` or `update`.")

    def formula(self, state: State, settings: Settings) -> str | None:
        """The new weight as a formula, for the stepper to show.

        `{w}`, `{grad}`, the settings and the state stand for their values before the update.
        """
        return None

    def state_dict(self) -> dict[str, Any]:
        """The settings and the state, with each parameter replaced by its number."""
        numbers = {param: i for i, param in enumerate(self._all_params())}
        kept = [(key, state) for key, state in self.state.items() if key not in numbers or state]
        return {
            "state": {numbers.get(key, key): state for key, state in kept},
            "param_groups": [
                {name: value for name, value in group.items() if name != "params"}
                | {"params": [numbers[param] for param in group["params"]]}
                for group in self.param_groups
            ],
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on from where the optimizer that gave this `state_dict` was."""
        saved = copy.deepcopy(state_dict)
        sizes = [
            [len(g["params"]) for g in groups]
            for groups in (saved["param_groups"], self.param_groups)
        ]
        if sizes[0] != sizes[1]:
            raise ValueError(
                f"The saved groups hold {sizes[0]} parameters, but these hold {sizes[1]}."
            )
        numbers = [number for group in saved["param_groups"] for number in group["params"]]
        params = dict(zip(numbers, self._all_params(), strict=True))
        self.state = defaultdict(dict)
        for number, state in saved["state"].items():
            if number not in params:  # a subclass keeps this for the optimizer as a whole
                self.state[number] = state
                continue
            param = params[number]
            self.state[param] = {
                name: value.to(param.dtype)
                if isinstance(value, Tensor) and name != "step"
                else value
                for name, value in state.items()
            }
        for group, settings in zip(self.param_groups, saved["param_groups"], strict=True):
            group.update(settings, params=group["params"])

    def _all_params(self) -> list[Tensor]:
        return [param for group in self.param_groups for param in group["params"]]

    def __repr__(self) -> str:
        text = f"{type(self).__name__} ("
        for number, group in enumerate(self.param_groups):
            lines = [f"    {name}: {group[name]}\n" for name in sorted(group) if name != "params"]
            text += f"\nParameter Group {number}\n{''.join(lines)}"
        return text + ")"


def _as_numbers(group: Settings) -> Settings:
    """The settings as Python's own numbers, so that the state stays arrays of the right dtype."""
    if _PLAIN_TYPES.issuperset(map(type, (*group.values(), *group.get("betas", ())))):
        return group
    return {name: value if name == "params" else _as_number(value) for name, value in group.items()}


def _as_number(setting: Any) -> Any:
    if type(setting) in (tuple, list):
        return type(setting)(map(_as_number, setting))
    value = raw(setting)
    return value.item() if isinstance(value, np.ndarray | np.generic) and value.size == 1 else value


def require_not_negative(**settings: float) -> None:
    for name, value in settings.items():
        if not value >= 0:
            raise ValueError(f"{name} cannot be negative, but is {value}.")


def refuse_differentiable(differentiable: bool) -> None:
    if differentiable:
        raise NotImplementedError("An optimizer's step cannot be differentiated here.")


def buffer(state: State, name: str, param: Value, start: float = 0) -> Value:
    """The part of the state that holds a number for each element of the parameter."""
    if name not in state:
        state[name] = full_as(param, tuple(param.shape), start)
    return state[name]


def full_as(param: Value, shape: Shape, value: float) -> Value:
    """An array if `param` is one, and else a tensor, in its dtype."""
    args = shape, value, raw(param).dtype
    return apply(full, *args) if isinstance(param, Tensor) else full(*args)


def downhill_gradient(param: Value, grad: Value, settings: Settings) -> Value:
    """The gradient to step against, with weight decay. Decoupled decay shrinks `param` here."""
    if settings["maximize"]:
        grad = -grad
    decay = settings["weight_decay"]
    if decay and settings.get("decoupled_weight_decay"):
        param *= 1 - settings["lr"] * decay
    elif decay:
        grad = grad + decay * param
    return grad


def downhill_formula(change: str, settings: Settings, where: str = "") -> str:
    """``w − change``, with the `g` and `t` of `downhill_gradient` and `count_step` defined."""
    w, g = "{w}", "−{grad}" if settings["maximize"] else "{grad}"
    if settings["weight_decay"] and settings.get("decoupled_weight_decay"):
        w = "(1 − {lr} · {weight_decay}) · {w}"
    elif settings["weight_decay"]:
        g += " + {weight_decay} · {w}"
    formula = f"{w} − {change}, where t = {{step}} + 1{'; ' if where else ''}{where}"
    return re.sub(r"\bg(?=\b|²)", g, formula) if g == "{grad}" else f"{formula}; g = {g}"


def count_step(state: State) -> Value:
    """Add one to the number of updates that this parameter has had, and return it."""
    if "step" not in state:
        state["step"] = full((), 0, np.dtype(np.float32))
    state["step"] += 1
    step = state["step"]
    return step.double() if isinstance(step, Tensor) else float(step)
