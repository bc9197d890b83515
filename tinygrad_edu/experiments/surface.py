"""The loss as a landscape over two parameters, and an optimizer's way down it."""

from __future__ import annotations  # so that `inspect.signature` needs no late import

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tinygrad_edu import nn, optim
from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.base import Array, raw, wrap
from tinygrad_edu.core.recording.grad_mode import enable_grad, no_grad
from tinygrad_edu.experiments.plotting import ORANGE, Limits, axis_or_new, grid_around
from tinygrad_edu.training import Trainer
from tinygrad_edu.training.data.deciding import decide
from tinygrad_edu.training.data.losses import Loss
from tinygrad_edu.training.data.parts import call, each
from tinygrad_edu.training.data.reading import read
from tinygrad_edu.training.data.schema import as_arguments

if TYPE_CHECKING:
    from matplotlib.axes import Axes

type MakeOptimizer = Callable[[list[Tensor]], optim.Optimizer]


@dataclass(eq=False, repr=False)
class LossSurface:
    """``loss[i, j]`` is the loss at ``(first[j], second[i])``. `path` has a row for each step."""

    first: Array
    second: Array
    loss: Array
    path: Array
    path_loss: Array
    names: list[str]

    @property
    def lowest(self) -> Array:
        """The point of the grid with the least loss."""
        row, column = np.unravel_index(np.nanargmin(self.loss), self.loss.shape)
        return np.array([self.first[column], self.second[row]])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Contours, darker where the loss is higher, with the path on top."""
        ax = axis_or_new(ax)
        # Evenly spaced levels would leave the valley, where the story is, as one blank patch.
        levels = np.unique(np.quantile(self.loss[np.isfinite(self.loss)], _LEVELS))
        if len(levels) > 1:
            greys = [str(shade) for shade in np.linspace(1, 0.65, len(levels) - 1)]
            ax.contourf(self.first, self.second, self.loss, levels, colors=greys)
            lines = ax.contour(self.first, self.second, self.loss, levels[1:-1], **_LINES)
            ax.clabel(lines, levels[2:-1:2], fmt="%.3g", fontsize="x-small")
        a, b = self.lowest
        if a in self.first[1:-1] and b in self.second[1:-1]:  # at the rim, the valley goes on
            ax.plot(a, b, "k*", markersize=10, zorder=3, label="lowest loss")
        if len(self.path):
            ax.plot(*self.path.T, ".-", color=ORANGE, linewidth=1.2, label="path")
            ax.plot(*self.path[0], "o", color=ORANGE, markerfacecolor="white", label="start")
        ax.set(xlim=self.first[[0, -1]], ylim=self.second[[0, -1]])
        ax.set(xlabel=self.names[0], ylabel=self.names[1])
        if ax.lines:
            ax.legend(fontsize="small")
        return ax


_LEVELS = np.linspace(0, 1, 13) ** 2
_LINES: dict[str, Any] = {"colors": "0.4", "linewidths": 0.6, "linestyles": "solid"}


def loss_surface(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    loss: Loss | None = None,
    names: Sequence[str] | None = None,
    path: Any = None,
    optimizer: MakeOptimizer | None = None,
    start: Sequence[float] | None = None,
    steps: int = 50,
    limits: Limits | None = None,
    resolution: int = 50,
    ax: Axes | None = None,
) -> LossSurface:
    """The loss on a grid over two parameters, with all others held still. The model is not changed.

    Args:
        model: a function of two tensors of one number each, which returns the loss. Or a Trainer,
            with `X` and `y`. Or a Module, with `X`, `y` and `loss`.
        names: the two parameters, as in ``("0.weight[2, 1]", "0.bias[2]")``. A model with just two
            needs none. For a function they only label the axes.
        path: the points that your own loop went through, as rows of two numbers.
        optimizer: in place of `path`, a function such as ``lambda p: optim.SGD(p, lr=0.1)``. It
            takes `steps` steps on all the rows from `start`, by default the model's own values.
        limits: ``((left, right), (bottom, top))``. By default the grid surrounds the path.

    >>> def bowl(a, b):
    ...     return (a - 1) ** 2 + b**2
    >>> sgd = lambda parameters: optim.SGD(parameters, lr=0.25)
    >>> tg.experiments.loss_surface(bowl, optimizer=sgd, start=(5, 4), steps=2).path.tolist()
    [[5.0, 4.0], [3.0, 2.0], [2.0, 1.0]]
    """
    landscape = _landscape_of(model, X, y, loss, names)
    start = landscape.here if start is None else start
    if optimizer is not None:
        if path is not None:
            raise ValueError("Pass either a path that you recorded or an optimizer, not both.")
        path = _descend(landscape, optimizer, start, steps)
    points = np.empty((0, 2)) if path is None else _as_points(path)
    points = points[np.isfinite(points).all(axis=1)]
    if limits is None and not len(points) and start is None:
        raise ValueError("Say where to look: pass limits=((left, right), (bottom, top)).")
    first, second = grid_around(
        points if len(points) else np.array([start]), 0.3, limits, resolution
    )
    with no_grad():
        heights = np.array([[landscape.height(a, b) for a in first] for b in second])
        path_loss = np.array([landscape.height(a, b) for a, b in points])
    result = LossSurface(first, second, heights, points, path_loss, landscape.names)
    if ax is not None:
        result.plot(ax)
    return result


class _FunctionLandscape:
    here = None

    def __init__(self, function: Callable[..., Any], names: Sequence[str] | None) -> None:
        self.function = function
        self.names = list(names or ("first parameter", "second parameter"))

    def height(self, a: float, b: float) -> float:
        return float(self.function(wrap(np.array(a)), wrap(np.array(b))))

    def backward(self, point: Tensor) -> Tensor:
        """The loss at `point`, with its gradient left in ``point.grad``."""
        value: Tensor = self.function(point[0], point[1])
        value.backward()
        return value


class _ModuleLandscape:
    def __init__(
        self, module: nn.Module, loss: Loss, task: Any, X: Any, y: Any, names: Sequence[str] | None
    ) -> None:
        self.module, self.loss = copy.deepcopy(module).eval().requires_grad_(), loss
        data = read(self.module, X, y)
        rows: Any = decide(self.module, loss, task, data).examples(data)
        self.inputs, self.y = as_arguments(rows.inputs), each(wrap, rows.targets)
        parameters = dict(self.module.named_parameters())
        self.names = list(names or _only_two(parameters))
        self.entries = [_entry(parameters, name) for name in self.names]
        self.here = [float(parameter._array[index]) for parameter, index in self.entries]

    def _loss_at(self, *values: float) -> Tensor:
        with no_grad():
            for (parameter, index), value in zip(self.entries, values, strict=True):
                parameter[index] = float(value)
        return self.loss(call(self.module, self.inputs), self.y)

    def height(self, a: float, b: float) -> float:
        return float(self._loss_at(a, b))

    def backward(self, point: Tensor) -> Tensor:
        self.module.zero_grad()
        value = self._loss_at(*point._array)
        value.backward()
        slopes = [raw(parameter.grad)[index] for parameter, index in self.entries]
        point.grad = wrap(np.array(slopes, np.float64))
        return value


type _Landscape = _FunctionLandscape | _ModuleLandscape


def _landscape_of(
    model: Any, X: Any, y: Any, loss: Loss | None, names: Sequence[str] | None
) -> _Landscape:
    if names is not None and (isinstance(names, str) or len(names) != 2):
        raise ValueError(f"A surface lies over two parameters, but names is {names!r}.")
    task = None
    if isinstance(model, Trainer):
        model, loss, task = model.model, loss or model.loss, model.task
    given = [part is not None for part in (X, y, loss)]
    if isinstance(model, nn.Module):
        if loss is None or not all(given):
            raise TypeError("A model's loss surface needs X and y, and for a Module a loss too.")
        return _ModuleLandscape(model, loss, task, X, y, names)
    if not callable(model) or any(given):
        raise TypeError(
            "Pass a Trainer or a Module with X and y, or only a function of the two parameters. "
            "An estimator's Module is its `model_`."
        )
    return _FunctionLandscape(model, names)


def _only_two(parameters: dict[str, Any]) -> list[str]:
    count = sum(parameter.numel() for parameter in parameters.values())
    if count != 2:
        raise ValueError(
            f"The model has {count} parameters. Choose two with `names`, each written as in "
            f"'weight[0, 1]'. The shapes are {_shapes(parameters)}."
        )
    return [
        name if parameter.numel() == 1 else f"{name}{list(index)}"
        for name, parameter in parameters.items()
        for index in np.ndindex(*parameter.shape)
    ]


def _entry(parameters: dict[str, Any], name: str) -> tuple[Tensor, tuple[int, ...]]:
    """The parameter and the index that a name such as "weight[0, 1]" stands for."""
    owner, _, numbers = name.removesuffix("]").partition("[")
    try:
        parameter = parameters[owner]
        index = tuple(map(int, numbers.split(","))) if numbers else ()
        if parameter._array[index].size == 1:
            return parameter, index + (0,) * (parameter.ndim - len(index))
    except KeyError, IndexError, ValueError:
        pass
    raise ValueError(
        f"{name!r} is not one number of this model. Write it as in 'weight[0, 1]'. The shapes "
        f"are {_shapes(parameters)}."
    )


def _shapes(parameters: dict[str, Any]) -> dict[str, list[int]]:
    return {name: list(parameter.shape) for name, parameter in parameters.items()}


def _descend(landscape: _Landscape, make_optimizer: MakeOptimizer, start: Any, steps: int) -> Any:
    if isinstance(make_optimizer, optim.Optimizer):
        raise TypeError("optimizer is a function such as `lambda p: optim.SGD(p, lr=0.1)`.")
    if start is None:
        raise ValueError("Say where the optimizer sets out from: pass start=(a, b).")
    point = wrap(_as_points([start])[0]).requires_grad_()
    optimizer, path = make_optimizer([point]), [point.tolist()]

    def closure() -> Tensor:
        optimizer.zero_grad()
        with enable_grad():
            return landscape.backward(point)

    for _ in range(steps):
        optimizer.step(closure)
        path.append(point.tolist())
    return path


def _as_points(path: Any) -> Array:
    rows = [[np.asarray(raw(value), np.float64).item() for value in point] for point in path]
    if any(len(row) != 2 for row in rows):
        raise ValueError("Each point of a path must be two numbers, one for each parameter.")
    return np.array(rows).reshape(-1, 2)
