"""Draws that try again until they accept, so each element takes its own count of random numbers.

The methods are the published ones that PyTorch uses too, so a seed gives its numbers.
"""

import math
from collections.abc import Callable
from itertools import count

import numpy as np

from tinygrad_edu.core.base import Array
from tinygrad_edu.core.primitive import primitive
from tinygrad_edu.core.values.generator import Generator


@primitive()
def draw_each(method: Callable[..., float], generator: Generator, parameters: Array) -> Array:
    """One draw for each row of parameters, which lie along the last dimension."""
    rows = parameters.reshape(-1, parameters.shape[-1]).tolist()
    # A parameter that is not finite would never be accepted.
    draws = [method(generator, *row) if math.isfinite(sum(row)) else math.nan for row in rows]
    return np.array(draws, parameters.dtype).reshape(parameters.shape[:-1])


def gamma(generator: Generator, shape: float) -> float:
    """Marsaglia and Tsang (2000): the cube of a normal number is nearly right."""
    if shape <= 0:
        return 0.0
    if shape < 1:
        return math.pow(1 - generator.one_uniform(), 1 / shape) * gamma(generator, shape + 1)
    middle = shape - 1 / 3
    while True:
        noise = generator.one_normal()
        cube = (1 + noise / math.sqrt(9 * middle)) ** 3
        if cube > 0:
            log_chance = noise**2 / 2 + middle * (1 - cube + math.log(cube))
            if math.log(1 - generator.one_uniform()) < log_chance:
                return middle * cube


def poisson(generator: Generator, rate: float) -> float:
    """Count events until the time is up. For many, use Hörmann's transformed rejection (1993)."""
    if rate < 10:
        events, left = 0, generator.one_uniform() if rate > 0 else 0
        while left > math.exp(-rate):
            events, left = events + 1, left * generator.one_uniform()
        return events
    b = 0.931 + 2.53 * math.sqrt(rate)
    a, scale = 0.02483 * b - 0.059, 1.1239 + 1.1328 / (b - 3.4)
    while True:
        k, height = _under_hat(generator, a, b, rate + 0.43)
        if k >= 0 and scale * height <= math.exp(k * math.log(rate) - rate - math.lgamma(k + 1)):
            return k


def binomial(generator: Generator, tries: float, p: float) -> float:
    """Skip from one success to the next. For many, use Hörmann's transformed rejection (1993)."""
    if tries <= 0 or p <= 0:
        return 0
    if p > 0.5:
        return tries - binomial(generator, tries, 1 - p)
    if tries * p < 10:
        for successes in count():
            tries -= math.ceil(math.log(generator.one_uniform()) / math.log1p(-p))
            if tries < 0:
                return successes

    def log_weight(k: int) -> float:
        return k * math.log(p / (1 - p)) - math.lgamma(k + 1) - math.lgamma(tries - k + 1)

    spread, peak = math.sqrt(tries * p * (1 - p)), log_weight(math.floor((tries + 1) * p))
    b = 1.15 + 2.53 * spread
    a, scale = 0.0248 * b + 0.01 * p - 0.0873, (2.83 + 5.1 / b) * spread
    while True:
        k, height = _under_hat(generator, a, b, tries * p + 0.5)
        if 0 <= k <= tries and scale * height <= math.exp(log_weight(k) - peak):
            return k


def _under_hat(generator: Generator, a: float, b: float, centre: float) -> tuple[int, float]:
    """A random point under a curve that covers the distribution: its place and its height."""
    across, up = generator.one_uniform() - 0.5, generator.one_uniform()
    edge = 0.5 - abs(across)
    return math.floor((2 * a / edge + b) * across + centre), up / (a / edge**2 + b)
