"""Code that spreads a model over GPUs runs here as it does on a machine with none."""

from collections.abc import Iterable
from typing import Any

from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.core.values.devices import Device
from tinygrad_edu.nn.modules.module import Module

__all__ = ["DataParallel"]


class DataParallel(Module):
    """In PyTorch, splits each batch over several GPUs. With none, it only calls its `module`."""

    def __init__(
        self,
        module: Module,
        device_ids: Iterable[Device] | None = None,
        output_device: Device = None,
        dim: int = 0,
    ) -> None:
        super().__init__()
        self.module = module
        self.device_ids: list[int] = []

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self.module(*inputs, **kwargs)


explain_missing_names(__name__)
