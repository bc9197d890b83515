"""What all distributions share: their shapes, and the checks of their arguments."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.messages.errors import broadcast_mismatch
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.generator import current_generator
from tinygrad_edu.core.values.shapes import Size
from tinygrad_edu.operations.arranging.joining import stack
from tinygrad_edu.operations.arranging.reshaping import broadcast_tensors
from tinygrad_edu.operations.making.creation import tensor
from tinygrad_edu.primitives.comparison import check_range
from tinygrad_edu.primitives.rejection import draw_each


class Distribution:
    """A batch of distributions. Samples have the shape [*sample_shape, *batch_shape, *event_shape].

    `event_shape` is the shape of one outcome, which `log_prob` turns into one number.
    `validate_args=False` switches off the checks that parameters and outcomes are in range.
    """

    has_rsample = False
    _validate_args = True
    _shown: tuple[str, ...] = ()

    def __init__(
        self,
        batch_shape: Sequence[int] = (),
        event_shape: Sequence[int] = (),
        validate_args: bool | None = None,
    ) -> None:
        self.batch_shape, self.event_shape = Size(batch_shape), Size(event_shape)
        if validate_args is not None:
            self._validate_args = validate_args

    @staticmethod
    def set_default_validate_args(value: bool) -> None:
        """Choose whether distributions check their arguments, unless they are told otherwise."""
        Distribution._validate_args = value

    @property
    def mean(self) -> Tensor:
        raise self._lacks("mean")

    @property
    def variance(self) -> Tensor:
        raise self._lacks("variance")

    @property
    def stddev(self) -> Tensor:
        return self.variance.sqrt()

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Draw outcomes. No gradient flows back through them."""
        with no_grad():
            return self.rsample(sample_shape)

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Draw outcomes as a function of the parameters and of noise, so that gradients flow."""
        raise self._lacks("rsample, as no gradient can pass through its draws. Use `sample`")

    def log_prob(self, value: Tensor) -> Tensor:
        """The log of the probability, or of the density, of each outcome."""
        raise self._lacks("log_prob")

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of an outcome below `value`."""
        raise self._lacks("cdf")

    def entropy(self) -> Tensor:
        """The mean of minus `log_prob`: how unsure the outcome is."""
        raise self._lacks("entropy")

    def perplexity(self) -> Tensor:
        return self.entropy().exp()

    def _lacks(self, what: str) -> NotImplementedError:
        return NotImplementedError(f"{type(self).__name__} has no {what}.")

    def _extended_shape(self, sample_shape: Sequence[int] = ()) -> Size:
        return Size(sample_shape) + self.batch_shape + self.event_shape

    def _draw(
        self, method: Callable[..., float], sample_shape: Sequence[int], *parameters: Tensor
    ) -> Tensor:
        """Draw with one of the methods in `primitives/rejection.py`."""
        rows = (
            stack(parameters, -1)
            .detach()
            .expand(*self._extended_shape(sample_shape), len(parameters))
        )
        return apply(draw_each, method, current_generator(), rows)

    def _require(self, holds: Tensor, rule: str) -> None:
        try:
            if self._validate_args:
                apply(check_range, holds, 1, 1, RuntimeError, rule)
        except RuntimeError:  # no ValueError gets out of a primitive
            raise ValueError(f"{type(self).__name__}: {rule}.") from None

    def _require_numbers(self, name: str, value: Tensor) -> None:
        self._require(~value.isnan(), f"{name} holds NaN. If a model made it, training diverged")

    def _check_outcome(self, value: Tensor) -> None:
        if not self._validate_args:
            return
        if not isinstance(value, Tensor):
            raise ValueError(f"An outcome must be a tensor, not {type(value).__name__}.")
        shape, event = self._extended_shape(), self.event_shape
        if value.shape[value.ndim - len(event) :] != event or broadcast_mismatch(
            [value.shape, shape]
        ):
            raise ValueError(
                f"Outcomes of shape {list(value.shape)} do not fit a {type(self).__name__} whose "
                f"samples have shape {list(shape)}."
            )
        self._require_numbers("the outcome", value)

    def __repr__(self) -> str:
        values = {name: vars(self)[name] for name in self._shown if name in vars(self)}
        parts = [f"{name}: {x if x.numel() == 1 else x.shape}" for name, x in values.items()]
        return f"{type(self).__name__}({', '.join(parts)})"


def broadcast_all(*values: Any) -> tuple[Tensor, ...]:
    """Numbers and tensors, as tensors of one shape."""
    if not all(isinstance(value, Tensor | int | float | np.number) for value in values):
        kinds = [type(value).__name__ for value in values]
        raise ValueError(f"A distribution takes tensors or numbers, but got {kinds}.")
    dtype = next((x.dtype for x in values if isinstance(x, Tensor)), dtypes.get_default_dtype())
    tensors = [x if isinstance(x, Tensor) else tensor(x, dtype=dtype) for x in values]
    return broadcast_tensors(*tensors)
