"""What the layers have in common in making their parameters."""

import math

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.devices import Device
from tinygrad_edu.core.values.shapes import Sizes
from tinygrad_edu.nn import init
from tinygrad_edu.nn.parameter import Parameter
from tinygrad_edu.operations.making.creation import zeros


def optional_parameter(
    wanted: bool, size: Sizes, dtype: dtypes.dtype | None, device: Device = None
) -> Parameter | None:
    """Zeros, or None for a layer that does without, as with ``bias=False``."""
    return Parameter(zeros(size, dtype=dtype, device=device)) if wanted else None


def spread_evenly(fan_in: int, *parameters: Tensor | None) -> None:
    """PyTorch's usual start: within ±1/√fan_in, so that a wider layer has no larger outputs."""
    bound = 1 / math.sqrt(fan_in) if fan_in else 0
    for parameter in parameters:
        if parameter is not None:
            init.uniform_(parameter, -bound, bound)
