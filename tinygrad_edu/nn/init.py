"""Ways to choose a layer's starting weights. Each fills a tensor in place, and returns it.

Too small, and the signal dies out on its way through the layers. Too large, and it explodes.
"""

import math

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.core.values.generator import Generator
from tinygrad_edu.operations.making import creation
from tinygrad_edu.operations.making.sampling import randn, randperm
from tinygrad_edu.operations.pointwise.masking import where

__all__ = [
    "calculate_gain",
    "constant_",
    "dirac_",
    "eye_",
    "kaiming_normal_",
    "kaiming_uniform_",
    "normal_",
    "ones_",
    "orthogonal_",
    "sparse_",
    "trunc_normal_",
    "uniform_",
    "xavier_normal_",
    "xavier_uniform_",
    "zeros_",
]


@no_grad()
def uniform_(
    tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: Generator | None = None
) -> Tensor:
    """Evenly from [a, b)."""
    return tensor.uniform_(a, b, generator=generator)


@no_grad()
def normal_(
    tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: Generator | None = None
) -> Tensor:
    """From a normal distribution."""
    return tensor.normal_(mean, std, generator=generator)


@no_grad()
def constant_(tensor: Tensor, val: float) -> Tensor:
    """All equal to `val`. Fine for biases, but hidden units that start equal stay equal."""
    return tensor.fill_(val)


def zeros_(tensor: Tensor) -> Tensor:
    """All 0."""
    return constant_(tensor, 0)


def ones_(tensor: Tensor) -> Tensor:
    """All 1."""
    return constant_(tensor, 1)


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """The factor that makes up for how much an activation shrinks its input.

    >>> round(nn.init.calculate_gain("relu") ** 2)  # it drops half of the variance
    2
    """
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    gains = {"linear": 1, "sigmoid": 1, "tanh": 5 / 3, "relu": math.sqrt(2), "selu": 3 / 4}
    gains |= {f"conv{kind}{n}d": 1 for kind in ("", "_transpose") for n in (1, 2, 3)}
    if nonlinearity not in gains:
        raise ValueError(f"No gain is known for {nonlinearity!r}. Try one of {', '.join(gains)}.")
    return gains[nonlinearity]


def _calculate_fan_in_and_fan_out(tensor: Tensor) -> tuple[int, int]:
    """How many inputs feed each output, and how many outputs each input feeds."""
    if tensor.ndim < 2:
        raise ValueError("This method is for weights, which have 2 or more dimensions, not biases.")
    outputs, inputs, *window = tensor.shape
    return inputs * math.prod(window), outputs * math.prod(window)


def _xavier_std(tensor: Tensor, gain: float) -> float:
    return gain * math.sqrt(2 / max(sum(_calculate_fan_in_and_fan_out(tensor)), 1))


def xavier_uniform_(
    tensor: Tensor, gain: float = 1.0, generator: Generator | None = None
) -> Tensor:
    """Glorot's choice, for tanh and sigmoid: even, with variance ``2 / (fan_in + fan_out)``."""
    bound = math.sqrt(3) * _xavier_std(tensor, gain)
    return uniform_(tensor, -bound, bound, generator)


def xavier_normal_(tensor: Tensor, gain: float = 1.0, generator: Generator | None = None) -> Tensor:
    """Glorot's choice, from a normal distribution."""
    return normal_(tensor, 0, _xavier_std(tensor, gain), generator)


def _kaiming_std(tensor: Tensor, a: float, mode: str, nonlinearity: str) -> float:
    if mode.lower() not in ("fan_in", "fan_out"):
        raise ValueError(f"mode must be 'fan_in' or 'fan_out', not {mode!r}.")
    fan = _calculate_fan_in_and_fan_out(tensor)[mode.lower() == "fan_out"]
    return calculate_gain(nonlinearity, a) / math.sqrt(max(fan, 1))


def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> Tensor:
    """He's choice, for ReLU: even, with variance ``2 / fan_in``."""
    bound = math.sqrt(3) * _kaiming_std(tensor, a, mode, nonlinearity)
    return uniform_(tensor, -bound, bound, generator)


def kaiming_normal_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> Tensor:
    """He's choice, from a normal distribution."""
    return normal_(tensor, 0, _kaiming_std(tensor, a, mode, nonlinearity), generator)


@no_grad()
def trunc_normal_(
    tensor: Tensor,
    mean: float = 0.0,
    std: float = 1.0,
    a: float = -2.0,
    b: float = 2.0,
    generator: Generator | None = None,
) -> Tensor:
    """From a normal distribution, drawing again wherever a value falls outside [a, b]."""
    if a >= b:
        raise RuntimeError(f"trunc_normal_ needs a range that runs upwards, not from {a} to {b}.")
    low, high = (math.erf((end - mean) / (std * math.sqrt(2))) for end in (a, b))
    peak = (min(max(mean, a), b) - mean) / std

    def draw() -> tuple[Tensor, Tensor]:
        """Candidates, and which of them are refused."""
        values = tensor.new_zeros(tensor.shape)
        if (high - low) / 2 > 0.3:
            normal_(values, mean, std, generator)
            return values, (values < a) | (values > b)
        # Few normal draws would land in the range. Draw evenly, and keep by the bell's height.
        distance = (uniform_(values, a, b, generator) - mean) / std
        luck = uniform_(values.clone(), generator=generator)
        return values, luck.log() > (peak**2 - distance**2) / 2

    chosen, refused = draw()
    while refused.any():
        values, refused_again = draw()
        chosen, refused = where(refused, values, chosen), refused & refused_again
    return tensor.copy_(chosen)


def _require_dims(name: str, tensor: Tensor, least: int, most: float = math.inf) -> None:
    if not least <= tensor.ndim <= most:
        count = least if least == most else f"{least} or more"
        raise ValueError(f"{name} is for weights of {count} dimensions, not {list(tensor.shape)}.")


@no_grad()
def orthogonal_(tensor: Tensor, gain: float = 1, generator: Generator | None = None) -> Tensor:
    """Rows or columns of length `gain` at right angles, so a signal neither grows nor shrinks."""
    _require_dims("orthogonal_", tensor, 2)
    noise = randn(tensor.flatten(1).shape, dtype=tensor.dtype, generator=generator).numpy()
    is_wide = noise.shape[0] < noise.shape[1]
    q, r = np.linalg.qr(noise.T if is_wide else noise)
    q = gain * q * np.sign(np.diag(r))  # without the signs, some directions would be favoured
    return tensor.copy_(creation.from_numpy(q.T if is_wide else q).reshape(tensor.shape))


@no_grad()
def eye_(tensor: Tensor) -> Tensor:
    """The identity matrix, with which a `Linear` layer passes its input on."""
    _require_dims("eye_", tensor, 2, 2)
    return tensor.copy_(creation.eye(tensor.shape[0], tensor.shape[1]))


@no_grad()
def dirac_(tensor: Tensor, groups: int = 1) -> Tensor:
    """A 1 at the centre of each channel's own kernel, so a convolution passes its input on."""
    _require_dims("dirac_", tensor, 3)
    outputs, inputs, *kernel = tensor.shape
    if outputs % groups:
        raise ValueError(f"{outputs} output channels cannot be split into {groups} groups.")
    centre = (..., *(size // 2 for size in kernel))
    tensor.zero_()[centre] = creation.eye(outputs // groups, inputs).repeat(groups, 1)
    return tensor


@no_grad()
def sparse_(
    tensor: Tensor, sparsity: float, std: float = 0.01, generator: Generator | None = None
) -> Tensor:
    """From a normal distribution, with the share `sparsity` of each column set to 0."""
    _require_dims("sparse_", tensor, 2, 2)
    for column in normal_(tensor, 0, std, generator).unbind(1):
        column[randperm(len(column))[: math.ceil(sparsity * len(column))]] = 0
    return tensor


# The spellings from before 2018, which some books still have.
constant, dirac, eye, normal, uniform = constant_, dirac_, eye_, normal_, uniform_
kaiming_normal, kaiming_uniform, orthogonal = kaiming_normal_, kaiming_uniform_, orthogonal_
xavier_normal, xavier_uniform, sparse = xavier_normal_, xavier_uniform_, sparse_

explain_missing_names(__name__)
