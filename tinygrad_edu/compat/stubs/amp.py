"""Mixed precision. Its code runs unchanged, and every result keeps the precision of its inputs."""

import warnings
from contextlib import ContextDecorator
from typing import Any, NoReturn, Self

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.missing import explain_missing_names, why_left_out
from tinygrad_edu.core.values import devices, dtypes
from tinygrad_edu.optim import Optimizer

__all__ = ["GradScaler", "autocast"]


class _BFloat16(dtypes.dtype):
    """Scripts name this dtype even where they go on to use another."""

    def __init__(self) -> None:
        self.is_floating_point = self.is_signed = True
        self.is_complex, self.itemsize = False, 2

    @property
    def numpy(self) -> NoReturn:  # type: ignore[override]
        raise NotImplementedError(why_left_out("bfloat16"))

    def __repr__(self) -> str:
        return "torch.bfloat16"

    def __reduce__(self) -> str:
        return "bfloat16"


bfloat16 = _BFloat16()


class autocast(ContextDecorator):
    """In PyTorch, a block whose products take 16 bits, for speed. Here it changes nothing."""

    def __init__(
        self,
        device_type: str,
        dtype: dtypes.dtype | None = None,
        enabled: bool = True,
        cache_enabled: bool | None = None,
    ) -> None:
        if not isinstance(device_type, str):
            raise ValueError(
                f"device_type is a string, such as `device.type`, not {device_type!r}."
            )
        self.device = devices.device(device_type).type
        if enabled:
            message = "tinygrad_edu has no mixed precision, so autocast leaves each dtype as it is."
            warnings.warn(message, stacklevel=2)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass


def is_autocast_enabled(device_type: str = "cuda") -> bool:
    """Whether operations are changing to 16 bits: never."""
    return False


class GradScaler:
    """Multiplies the loss, so that small gradients do not round to 0, and divides them again.

    A step whose gradients overflowed is skipped, and the factor shrinks. After `growth_interval`
    good steps it grows. A scaler for a GPU is switched off, as on any machine without one.
    """

    def __init__(
        self,
        device: str | None = None,
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        self._enabled = enabled and devices.device(device or "cuda").type == "cpu"
        if enabled and not self._enabled:
            warnings.warn("There is no GPU, so this GradScaler is switched off.", stacklevel=2)
        self._state = {
            "scale": init_scale,
            "growth_factor": growth_factor,
            "backoff_factor": backoff_factor,
            "growth_interval": growth_interval,
            "_growth_tracker": 0,
        }
        self._is_finite: dict[Optimizer, bool] = {}  # for those unscaled since the last `update`
        self._stepped: set[Optimizer] = set()

    def is_enabled(self) -> bool:
        return self._enabled

    def get_scale(self) -> float:
        return float(self._state["scale"]) if self._enabled else 1.0

    def scale(self, outputs: Tensor) -> Tensor:
        return outputs * self.get_scale() if self._enabled else outputs

    def unscale_(self, optimizer: Optimizer) -> None:
        """Give the gradients their true size before `step` does, so that they can be clipped."""
        if optimizer in self._is_finite:
            raise RuntimeError("These gradients are unscaled already. Call `update` after `step`.")
        if self._enabled:
            grads = [p.grad for group in optimizer.param_groups for p in group["params"]]
            grads = [grad.div_(self.get_scale()) for grad in grads if grad is not None]
            self._is_finite[optimizer] = all(grad.isfinite().all() for grad in grads)

    def step(self, optimizer: Optimizer, *args: Any, **kwargs: Any) -> Any:
        if optimizer in self._stepped:
            raise RuntimeError("Call the scaler's `update` after each `step`.")
        if self._enabled and (args or "closure" in kwargs):
            raise RuntimeError("A closure would make new gradients, which are not unscaled.")
        if optimizer not in self._is_finite:
            self.unscale_(optimizer)
        self._stepped = self._stepped | {optimizer} if self._enabled else set()
        return optimizer.step(*args, **kwargs) if self._is_finite.get(optimizer, True) else None

    def update(self) -> None:
        state = self._state
        state["_growth_tracker"] += 1
        if not all(self._is_finite.values()):
            state.update(scale=state["scale"] * state["backoff_factor"], _growth_tracker=0)
        elif state["_growth_tracker"] == state["growth_interval"]:
            state.update(scale=state["scale"] * state["growth_factor"], _growth_tracker=0)
        self._is_finite, self._stepped = {}, set()

    def state_dict(self) -> dict[str, float]:
        return dict(self._state) if self._enabled else {}

    def load_state_dict(self, state_dict: dict[str, float]) -> None:
        self._state.update(state_dict)


explain_missing_names(__name__)
