"""Dropout and batch norm in the wrong mode."""

from typing import Any

from tinygrad_edu import nn, optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Version, tick
from tinygrad_edu.core.node import Node
from tinygrad_edu.core.observers.events import current_tracer
from tinygrad_edu.core.observers.provenance import Call, Place, current_scope, owners, user_place
from tinygrad_edu.core.primitive import Primitive
from tinygrad_edu.core.recording.grad_mode import grad_enabled
from tinygrad_edu.mistakes.checks.wiring import held_parameters
from tinygrad_edu.mistakes.records import Recent, Record
from tinygrad_edu.mistakes.searching import latest_nodes
from tinygrad_edu.mistakes.warning import warn

_MOST_OPERATIONS = 20
_KEEPS_EACH_PREDICTION = {"argmax", "softmax", "log_softmax", "sigmoid", "exp", "round", "lt", "le"}
_KEEPS_EACH_PREDICTION |= {"reshape", "index", "to", "clone", "sub", "pow", "abs", "argsort"}
_LOSS_ENDINGS = ("_loss", "cross_entropy", "_with_logits")


def layers_with_modes(model: nn.Module, training: bool) -> dict[str, str]:
    """ "dropout" and "batch norm", each with the path of the first such layer in that mode."""
    found: dict[str, str] = {}
    for path, module in model.named_modules():
        name = type(module).__name__
        if module.training == training and "Dropout" in name and vars(module).get("p"):
            found.setdefault("dropout", path)
        elif module.training == training and "BatchNorm" in name:
            found.setdefault("batch norm", path)
    return found


def watch_evaluation(model: nn.Module, output: Any) -> None:
    """A model in training mode ran under no_grad. See whether its output is scored."""
    is_free = current_tracer.get() is None or isinstance(current_tracer.get(), _Follower)
    if is_free and isinstance(output, Tensor) and (layers := layers_with_modes(model, True)):
        current_tracer.set(_Follower(output, layers, user_place()))


def _memory(tensor: Tensor) -> Version:
    return tensor._version.hides_from or tensor._version


def _is_a_loss(operation: str) -> bool:
    """A loss with options may be made of several operations, so ask the calls around it too."""
    calls = [owner.name for owner in owners(current_scope.get()) if isinstance(owner, Call)]
    return any(name.endswith(_LOSS_ENDINGS) for name in (operation, *calls))


class _Follower:
    """Follows one output for a few operations.

    An evaluation compares it with the targets at once. Monte Carlo dropout first stacks or adds
    up several outputs, and a target network's output is itself the target.
    """

    def __init__(self, output: Tensor, layers: dict[str, str], place: Place) -> None:
        self.followed, self.layers, self.place = {_memory(output)}, layers, place
        self.operations_left = _MOST_OPERATIONS

    def computed(self, primitive: Primitive, args: tuple[Any, ...], result: Tensor) -> None:
        is_ours = [isinstance(arg, Tensor) and _memory(arg) in self.followed for arg in args[:2]]
        name, self.operations_left = primitive.name, self.operations_left - 1
        is_compared = name in ("eq", "ne") and sum(is_ours) == 1 and isinstance(args[1], Tensor)
        is_scored = is_ours[0] and not grad_enabled.on and _is_a_loss(name)
        if is_compared or is_scored or not self.operations_left or result._requires_grad:
            current_tracer.set(None)
        if is_compared or is_scored:
            kind, path = next(iter(self.layers.items()))
            harm = "drops units at random" if kind == "dropout" else "learns from these rows"
            warn(
                "evaluation in training mode",
                f"This evaluates a model that is in training mode, so its {kind} (`{path}`) "
                f"{harm}, and the score is not the model's true one. `no_grad` does not change "
                "the mode: call `model.eval()` first, and `model.train()` afterwards.",
                self.place,
            )
        elif any(is_ours) and name in _KEEPS_EACH_PREDICTION:
            self.followed.add(_memory(result))

    def read(self, tensor: Any) -> None:
        pass


def note_training_in_eval(recent: Recent, root: Node | None) -> None:
    """Keep the calls in eval mode that this backward pass went through. The rest only measured."""
    for call in recent.calls_in_eval:
        model = call.model()
        if model is None or not layers_with_modes(model, False):
            continue
        made = (node for node in latest_nodes(root) if node.order in call.moments)
        if any(owner is model for node in made for owner in owners(node.scope)):
            recent.trained_in_eval[id(model)] = call, tick()
    recent.calls_in_eval.clear()


def check_training_mode(recent: Recent, optimizer: optim.Optimizer, record: Record) -> None:
    """Backward went through a model in eval mode, and now an optimizer steps."""
    suspects, recent.trained_in_eval = recent.trained_in_eval, {}
    for call, ended_at in suspects.values():
        # Newer gradients are of another pass, as when this one only made an adversarial example.
        trained = {
            p
            for p in optimizer._all_params()
            if p._received and record.stepped_at < p._received.moment < ended_at
        }
        model = call.model()
        if model is None or model.training or trained.isdisjoint(model.parameters()):
            continue
        layers = layers_with_modes(model, False)
        # Fine-tuning may put a whole model in eval mode from the start, to freeze its batch norm.
        is_clear = record.trained_in_train_mode or set(layers) == {"dropout"}
        held = held_parameters()
        is_frozen_part = not all(p.requires_grad and p in held for p in model.parameters())
        if layers and is_clear and not is_frozen_part and record.is_news("eval mode"):
            kind, path = next(iter(layers.items()))
            harm = "drops nothing" if kind == "dropout" else "no longer follows the data"
            warn(
                "training in eval mode",
                f"This trains a model that is in eval mode, so its {kind} (`{path}`) {harm}. "
                "Call `model.train()` after each evaluation.",
                call.place,
            )
