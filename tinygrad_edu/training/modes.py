"""Switch a model's mode for a while, and put back that of every layer, even after Ctrl-C."""

from tinygrad_edu import nn
from tinygrad_edu.core.recording.grad_mode import grad_enabled
from tinygrad_edu.core.recording.switches import Switched


class _Modes:
    """Grad mode and the mode of each layer, as one switch."""

    def __init__(self, model: nn.Module) -> None:
        self.modules = list(model.modules())

    @property
    def on(self) -> list[bool]:
        return [grad_enabled.on, *(module.training for module in self.modules)]

    @on.setter
    def on(self, modes: list[bool]) -> None:
        grad_enabled.on = modes[0]
        for module, training in zip(self.modules, modes[1:], strict=True):
            vars(module)["training"] = training


class modes_restored(Switched):
    def __init__(self, model: nn.Module) -> None:
        self.model, modes = model, _Modes(model)
        super().__init__(modes, modes.on)  # type: ignore[arg-type]


class evaluating(modes_restored):
    """Eval mode, with no graph."""

    def __enter__(self) -> None:
        super().__enter__()
        grad_enabled.on = False
        self.model.eval()
