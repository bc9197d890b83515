"""Made-up data with a known shape. `noise` is a standard deviation, and `seed` fixes the draw."""

from collections.abc import Sequence

import numpy as np

from tinygrad_edu.core.base import Array


def moons(n_samples: int = 200, noise: float = 0.1, seed: int = 0) -> tuple[Array, Array]:
    """Two interlocking half circles.

    >>> X, y = tg.datasets.moons(100)
    >>> X.shape, int(y.sum())
    ((100, 2), 50)
    """
    rng, y = _start(n_samples, 2, seed)
    upper = _on_circle(rng.uniform(0, np.pi, n_samples))
    return _blur(np.where(y[:, None] == 0, upper, [1, 0.5] - upper), noise, rng), y


def circles(n_samples: int = 200, noise: float = 0.1, seed: int = 0) -> tuple[Array, Array]:
    """A circle of radius 1 (class 0) around one of radius 0.5 (class 1)."""
    rng, y = _start(n_samples, 2, seed)
    points = _on_circle(rng.uniform(0, 2 * np.pi, n_samples)) * (1 - 0.5 * y[:, None])
    return _blur(points, noise, rng), y


def spirals(
    n_samples: int = 300, noise: float = 0.03, seed: int = 0, n_classes: int = 2
) -> tuple[Array, Array]:
    """One arm for each class, each making a full turn on its way out."""
    rng, y = _start(n_samples, n_classes, seed)
    radius = rng.uniform(0.1, 1.1, n_samples)
    return _blur(radius[:, None] * _on_circle(2 * np.pi * (radius + y / n_classes)), noise, rng), y


def blobs(
    n_samples: int = 300, noise: float = 1.0, seed: int = 0, n_classes: int = 3
) -> tuple[Array, Array]:
    """One Gaussian cloud for each class, evenly spaced on a circle of radius 3."""
    rng, y = _start(n_samples, n_classes, seed)
    return _blur(3 * _on_circle(2 * np.pi * y / n_classes), noise, rng), y


def xor(n_samples: int = 4, noise: float = 0.0, seed: int = 0) -> tuple[Array, Array]:
    """The corners of the unit square, in class 1 where exactly one coordinate is 1.

    >>> tg.datasets.xor()[1].tolist()
    [0, 1, 1, 0]
    """
    rng, _ = _start(n_samples, 2, seed)
    first, second = np.divmod(np.arange(n_samples, dtype=np.int64) % 4, 2)
    return _blur(np.column_stack([first, second]), noise, rng), first ^ second


def polynomial(
    n_samples: int = 30,
    noise: float = 0.2,
    seed: int = 0,
    coefficients: Sequence[float] = (0.5, -1.0, 2.0),
) -> tuple[Array, Array]:
    """``y = c₀ + c₁x + c₂x² + …`` plus noise, for x drawn evenly from −1 to 1."""
    rng, _ = _start(n_samples, 1, seed)
    x = rng.uniform(-1, 1, n_samples).astype(np.float32)
    return x[:, None], _blur(np.polyval(list(coefficients)[::-1], x), noise, rng)


def _start(n_samples: int, n_classes: int, seed: int) -> tuple[np.random.Generator, Array]:
    """A random stream, and shuffled labels with the classes as even as they can be."""
    if n_samples < 1 or n_classes < 1:
        raise ValueError(f"Cannot make {n_samples} samples in {n_classes} classes.")
    rng = np.random.default_rng(seed)
    return rng, rng.permutation(np.arange(n_samples, dtype=np.int64) % n_classes)


def _on_circle(angles: Array) -> Array:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _blur(values: Array, noise: float, rng: np.random.Generator) -> Array:
    if not noise >= 0:
        raise ValueError(f"noise is a standard deviation, so it cannot be {noise}.")
    return (values + rng.normal(0, noise, values.shape)).astype(np.float32)
