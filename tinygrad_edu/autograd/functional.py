"""Derivatives of a whole function at a point. Each is built from calls of `grad`.

`inputs` is a tensor or a tuple of them, and results are nested in the same way. With
`create_graph` they can be differentiated again. With `strict`, an input that takes no part is an
error, where it would give zeros. `vectorize` and the strategies only choose how PyTorch computes.
"""

from collections.abc import Callable, Sequence
from typing import Any

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.autograd.differentiation import grad
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.core.recording.grad_mode import enable_grad
from tinygrad_edu.operations.arranging.joining import stack
from tinygrad_edu.operations.making.creation import ones_like, zeros_like

__all__ = ["hessian", "hvp", "jacobian", "jvp", "vhp", "vjp"]

type Function = Callable[..., Any]


@enable_grad()
def jacobian(
    func: Function,
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    strategy: str = "reverse-mode",
) -> Any:
    """Each output element's derivative by each input element, in the shape [*output, *input].

    It takes one backward pass for each output element.

    >>> jacobian(lambda x: x * x, tg.tensor([1.0, 3.0]))
    tensor([[2., 0.],
            [0., 6.]])
    """
    if strategy not in ("reverse-mode", "forward-mode"):
        raise ValueError(f"The strategy is 'reverse-mode' or 'forward-mode', not {strategy!r}.")
    xs, outputs = _call(func, inputs, create_graph)
    blocks = []
    for y in _tensors(outputs):
        rows = [_pull_back([one], xs, None, create_graph, strict) for one in y.reshape(-1)]
        by_input = [
            stack([row[i] for row in rows]).reshape(y.shape + x.shape) for i, x in enumerate(xs)
        ]
        blocks.append(_nested_like(inputs, by_input))
    return _nested_like(outputs, blocks)


def hessian(
    func: Function,
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    outer_jacobian_strategy: str = "reverse-mode",
) -> Any:
    """The second derivatives of a function that gives one number: its gradient's Jacobian.

    >>> hessian(lambda x: x[0] ** 2 * x[1], tg.tensor([1.0, 3.0]))
    tensor([[6., 2.],
            [2., 0.]])
    """
    gradient = _gradient_of(func, inputs, strict, [])
    return jacobian(gradient, inputs, create_graph, strict, vectorize, outer_jacobian_strategy)


@enable_grad()
def vjp(
    func: Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False
) -> tuple[Any, Any]:
    """(the outputs, `v` times the Jacobian). This is what one backward pass computes."""
    xs, outputs = _call(func, inputs, create_graph)
    ys = _tensors(outputs)
    products = _pull_back(ys, xs, _vectors(v, ys), create_graph, strict)
    return _finish(outputs, create_graph), _nested_like(inputs, products)


@enable_grad()
def jvp(
    func: Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False
) -> tuple[Any, Any]:
    """(the outputs, the Jacobian times `v`): how the outputs change as the inputs move along `v`.

    A backward pass gives uᵀJ, which is linear in u. A second pass, by u, then gives Jv.
    """
    xs, outputs = _call(func, inputs, create_graph)
    ys = _tensors(outputs)
    us = [zeros_like(y, requires_grad=True) for y in ys]
    pulled = _pull_back(ys, xs, us, True, strict)
    products = _pull_back(pulled, us, _vectors(v, xs), create_graph, strict)
    return _finish(outputs, create_graph), _nested_like(outputs, products)


def vhp(
    func: Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False
) -> tuple[Any, Any]:
    """(the output, `v` times the Hessian), without building the Hessian."""
    seen: list[Tensor] = []
    _, product = vjp(_gradient_of(func, inputs, strict, seen), inputs, v, create_graph, strict)
    return _finish(seen[0], create_graph), product


def hvp(
    func: Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False
) -> tuple[Any, Any]:
    """(the output, the Hessian times `v`). A Hessian is symmetric, so this is `vhp`."""
    return vhp(func, inputs, v, create_graph, strict)


def _gradient_of(func: Function, inputs: Any, strict: bool, seen: list[Tensor]) -> Function:
    """The function that gives the gradient of `func`. It adds the output of `func` to `seen`."""

    def gradient(*xs: Tensor) -> Any:
        output = func(*xs)
        if not isinstance(output, Tensor) or output.numel() != 1:
            raise RuntimeError("A Hessian is of a function that returns a tensor of one element.")
        seen.append(output)
        return _nested_like(inputs, _pull_back([output], xs, None, True, strict))

    return gradient


def _tensors(given: Any) -> list[Tensor]:
    tensors = list(given) if isinstance(given, tuple) else [given]
    for tensor in tensors:
        require_tensor(tensor, "autograd.functional, for each input, output and vector,")
    return tensors


def _nested_like(given: Any, items: Sequence[Any]) -> Any:
    return tuple(items) if isinstance(given, tuple) else items[0]


def _call(func: Function, inputs: Any, create_graph: bool) -> tuple[list[Tensor], Any]:
    """Call it on stand-ins for the inputs, so that a tensor given twice counts as two."""
    xs = [
        x.clone() if create_graph and x.requires_grad else x.detach().requires_grad_()
        for x in _tensors(inputs)
    ]
    return xs, func(*xs)


def _finish(outputs: Any, create_graph: bool) -> Any:
    return _nested_like(outputs, [y if create_graph else y.detach() for y in _tensors(outputs)])


def _vectors(v: Any, like: list[Tensor]) -> list[Tensor]:
    if v is None and [tensor.numel() for tensor in like] != [1]:
        raise RuntimeError("`v` can be left out only where it would be a single number.")
    vectors = [ones_like(like[0])] if v is None else _tensors(v)
    found, wanted = ([list(tensor.shape) for tensor in group] for group in (vectors, like))
    if found != wanted:
        raise RuntimeError(f"`v` must have the shapes {wanted}, but has {found}.")
    return vectors


def _pull_back(
    ys: Sequence[Tensor],
    xs: Sequence[Tensor],
    vectors: Sequence[Tensor] | None,
    create_graph: bool,
    strict: bool,
) -> list[Tensor]:
    """`grad`, for outputs and inputs that may have nothing to do with each other."""
    live = [i for i, y in enumerate(ys) if y.requires_grad]
    upstream = vectors and [vectors[i] for i in live]
    found: Sequence[Tensor | None] = grad(
        [ys[i] for i in live], xs, upstream, True, create_graph, allow_unused=True
    )
    if strict and (len(live) < len(ys) or any(part is None for part in found)):
        raise RuntimeError("An output does not depend on an input, which `strict=True` forbids.")
    return [
        zeros_like(x, requires_grad=create_graph) if part is None else part
        for x, part in zip(xs, found, strict=True)
    ]


explain_missing_names(__name__)
