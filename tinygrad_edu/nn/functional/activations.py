"""The activation functions."""

import math

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.messages.errors import in_layer, require_tensor
from tinygrad_edu.core.recording.grad_mode import no_grad
from tinygrad_edu.core.values import dtypes
from tinygrad_edu.core.values.generator import current_generator
from tinygrad_edu.nn.functional.checks import layer, warn
from tinygrad_edu.operations.along_dims import softmaxes
from tinygrad_edu.operations.inplace import in_place
from tinygrad_edu.operations.making.creation import arange
from tinygrad_edu.operations.pointwise.masking import where
from tinygrad_edu.primitives import creation
from tinygrad_edu.primitives.layers import activations, gaussian

SELU_ALPHA, SELU_SCALE = 1.6732632423543772, 1.0507009873554805


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """``max(x, 0)``."""
    if not isinstance(input, Tensor):
        require_tensor(input, "relu")
    return input.relu_() if inplace else apply(activations.relu, input)


def relu_(input: Tensor) -> Tensor:
    """`relu`, written into the input."""
    return relu(input, inplace=True)


def sigmoid(input: Tensor) -> Tensor:
    """``1 / (1 + exp(-x))``."""
    if not isinstance(input, Tensor):
        require_tensor(input, "sigmoid")
    return apply(activations.sigmoid, input)


def tanh(input: Tensor) -> Tensor:
    """``tanh(x)``."""
    if not isinstance(input, Tensor):
        require_tensor(input, "tanh")
    return apply(activations.tanh, input)


@layer
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """``x`` above 0, and ``negative_slope * x`` below."""
    if inplace:
        return in_place(leaky_relu)(input, negative_slope)
    return _two_slopes(input, negative_slope)


def _two_slopes(input: Tensor, slope_below: Tensor | float) -> Tensor:
    above = input > 0
    return input * (above + (~above).to(input.dtype) * slope_below)  # faster than `where`


@layer
def prelu(input: Tensor, weight: Tensor) -> Tensor:
    """`leaky_relu` with a slope that is learned: one in all, or one for each channel."""
    channels = input.shape[1] if input.ndim > 1 else 1
    if weight.numel() not in (1, channels):
        raise RuntimeError(
            in_layer(
                f"prelu has {weight.numel()} slopes, but an input of shape {list(input.shape)} "
                f"has {channels} channels. Set num_parameters to {channels} or to 1."
            )
        )
    shape = (-1, *[1] * (input.ndim - 2)) if input.ndim else ()
    return _two_slopes(input, weight.reshape(shape))


@layer
def rrelu(
    input: Tensor,
    lower: float = 1 / 8,
    upper: float = 1 / 3,
    training: bool = False,
    inplace: bool = False,
) -> Tensor:
    """`leaky_relu` with a random slope for each element in training, and otherwise their mean."""
    if inplace:
        return in_place(rrelu)(input, lower, upper, training)
    slopes = input.new_zeros(input.shape) + (lower + upper) / 2
    if training:
        below = input <= 0
        draws = apply(creation.uniform_where, below, current_generator())
        slopes = where(below, (lower + (upper - lower) * draws).to(input.dtype), slopes)
    return _two_slopes(input, slopes)


@layer
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """``x`` above 0, and ``alpha * (exp(x) - 1)`` below."""
    if inplace:
        return in_place(elu)(input, alpha)
    above = input > 0
    # Those above become 0 first, or the branch that is not taken overflows and sends back 0 · ∞.
    return where(above, input, alpha * (where(above, 0, input).exp() - 1))


@layer
def celu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """``x`` above 0, and ``alpha * (exp(x / alpha) - 1)`` below."""
    if inplace:
        return in_place(celu)(input, alpha)
    above = input > 0
    return where(above, input, alpha * ((where(above, 0, input) / alpha).exp() - 1))


@layer
def selu(input: Tensor, inplace: bool = False) -> Tensor:
    """An `elu` that is scaled to keep its input's mean at 0 and variance at 1."""
    return in_place(selu)(input) if inplace else SELU_SCALE * elu(input, SELU_ALPHA)


@layer
def hardtanh(
    input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False
) -> Tensor:
    """``x``, held between `min_val` and `max_val`."""
    if min_val > max_val:
        raise ValueError(f"min_val={min_val} cannot be above max_val={max_val}.")
    if inplace:
        return in_place(hardtanh)(input, min_val, max_val)
    return input.clamp(min_val, max_val)


@layer
def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """``x``, held between 0 and 6."""
    return hardtanh(input, 0, 6, inplace)


@layer
def hardsigmoid(input: Tensor, inplace: bool = False) -> Tensor:
    """A sigmoid made of straight lines: ``relu6(x + 3) / 6``."""
    return in_place(hardsigmoid)(input) if inplace else relu6(input + 3) / 6


@layer
def hardswish(input: Tensor, inplace: bool = False) -> Tensor:
    """``x * hardsigmoid(x)``."""
    return in_place(hardswish)(input) if inplace else input * hardsigmoid(input)


@layer
def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    """``x`` above the threshold, and `value` elsewhere."""
    fill = input.masked_fill_ if inplace else input.masked_fill
    return fill(input <= threshold, value)


@layer
def hardshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """0 within ±`lambd`, and ``x`` outside."""
    return where(input.abs() <= lambd, 0, input)


@layer
def softshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """``x``, moved towards 0 by up to `lambd`."""
    if lambd < 0:
        raise RuntimeError(f"lambd cannot be negative, but is {lambd}.")
    return where(input.abs() <= lambd, 0, input - input.clamp(-lambd, lambd))


@layer
def tanhshrink(input: Tensor) -> Tensor:
    """``x - tanh(x)``."""
    return input - input.tanh()


@layer
def softsign(input: Tensor) -> Tensor:
    """``x / (1 + |x|)``."""
    return input / (1 + input.abs())


@layer
def mish(input: Tensor, inplace: bool = False) -> Tensor:
    """``x * tanh(softplus(x))``."""
    return in_place(mish)(input) if inplace else input * softplus(input).tanh()


@layer
def glu(input: Tensor, dim: int = -1) -> Tensor:
    """``a * sigmoid(b)``, where a and b are the two halves of the input along `dim`."""
    if input.size(dim) % 2:
        raise RuntimeError(f"glu halves dimension {dim}, but its size, {input.size(dim)}, is odd.")
    values, gate = input.chunk(2, dim)
    return values * gate.sigmoid()


@layer
def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """``x * sigmoid(x)``."""
    return in_place(silu)(input) if inplace else input * input.sigmoid()


def gelu(input: Tensor, *, approximate: str = "none") -> Tensor:
    """``x * Φ(x)``, where Φ is the normal distribution function, or its "tanh" approximation."""
    require_tensor(input, "gelu")
    if approximate not in ("none", "tanh"):
        raise RuntimeError(f"approximate must be 'none' or 'tanh', not {approximate!r}.")
    return apply(gaussian.gelu, input) if approximate == "none" else _gelu(input)


@layer
def _gelu(input: Tensor) -> Tensor:
    cubic = input + 0.044715 * input * input * input
    return input * 0.5 * (1 + (math.sqrt(2 / math.pi) * cubic).tanh())


@layer
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """``log(1 + exp(beta * x)) / beta``, or ``x`` once ``beta * x`` passes `threshold`."""
    scaled = input * beta
    return where(scaled > threshold, input, apply(activations.softplus, scaled) / beta)


@layer
def logsigmoid(input: Tensor) -> Tensor:
    """``log(sigmoid(x))``, accurate far below 0."""
    return -apply(activations.softplus, -input)


def softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtypes.dtype | None = None
) -> Tensor:
    """Turn scores into probabilities that sum to 1 along `dim`."""
    return softmaxes.softmax(input, _class_dim(input, dim), dtype)


def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtypes.dtype | None = None
) -> Tensor:
    """Turn scores into log-probabilities along `dim`."""
    return softmaxes.log_softmax(input, _class_dim(input, dim), dtype)


@layer
def softmin(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtypes.dtype | None = None
) -> Tensor:
    """``softmax(-x)``: the smallest score gets the largest probability."""
    return softmax(-input, dim, dtype=dtype)


@layer
def gumbel_softmax(
    logits: Tensor, tau: float = 1, hard: bool = False, eps: float = 1e-10, dim: int = -1
) -> Tensor:
    """A random class, blurred by the temperature `tau` so that a gradient can pass the draw.

    With `hard` the result is one-hot, and has the gradient of the blurred one.
    """
    if eps != 1e-10:
        warn("gumbel_softmax has no use for `eps`.")
    noise = -logits.new_zeros(logits.shape).exponential_().log()
    soft = ((logits + noise) / tau).softmax(dim)
    if not hard:
        return soft
    with no_grad():
        winner = soft.movedim(dim, -1).argmax(-1, keepdim=True) == arange(soft.size(dim))
        correction = winner.movedim(-1, dim).to(soft.dtype) - soft
    return soft + correction


def _class_dim(input: Tensor, dim: int | None) -> int:
    require_tensor(input, "softmax")
    if dim is None:
        dim = 0 if input.ndim in (0, 1, 3) else 1  # PyTorch's guess
        warn(f"softmax was given no `dim`, so it uses dim={dim}. Say which holds the classes.")
    return dim
