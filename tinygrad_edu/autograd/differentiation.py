"""Gradients as return values, instead of in `.grad`."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.autograd.anomaly import is_detecting
from tinygrad_edu.core.backward import run_backward, seed
from tinygrad_edu.core.base import wrap
from tinygrad_edu.operations.gradients import (
    Gradients,
    Inputs,
    Tensors,
    as_list,
    backward_from,
    cannot_disallow_accumulation,
    targets_of,
)
from tinygrad_edu.operations.making.creation import zeros_like


def backward(
    tensors: Tensors,
    grad_tensors: Gradients = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    grad_variables: Gradients = None,
    inputs: Inputs | None = None,
    *,
    disallow_implicit_grad_accumulation: bool = False,
) -> None:
    """`Tensor.backward`, from several tensors at once. `grad_variables` is an old spelling."""
    if disallow_implicit_grad_accumulation:
        raise cannot_disallow_accumulation()
    if grad_tensors is not None and grad_variables is not None:
        raise RuntimeError("grad_variables is the old name of grad_tensors. Give only one.")
    upstream = grad_variables if grad_tensors is None else grad_tensors
    backward_from(tensors, upstream, retain_graph, create_graph, inputs)


def grad(
    outputs: Tensors,
    inputs: Inputs,
    grad_outputs: Gradients = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
    is_grads_batched: bool = False,
    materialize_grads: bool = False,
    *,
    disallow_implicit_grad_accumulation: bool = False,
) -> Any:
    """The gradient of `outputs` by each of `inputs`: a tuple, or a dict for a dict.

    No `.grad` changes. With `create_graph`, the results can be differentiated again. An input that
    took no part is an error, unless `allow_unused` asks for None or `materialize_grads` for zeros.

    >>> x = tg.tensor(2.0, requires_grad=True)
    >>> (slope,) = tg.autograd.grad(x**3, x, create_graph=True)
    >>> slope.item(), tg.autograd.grad(slope, x)
    (12.0, (tensor(12.),))
    """
    if disallow_implicit_grad_accumulation:
        raise cannot_disallow_accumulation()
    if is_grads_batched or not only_inputs:
        raise NotImplementedError("is_grads_batched and only_inputs=False are not supported.")
    if materialize_grads and allow_unused is False:
        raise ValueError("materialize_grads gives zeros for unused inputs, so it must allow them.")
    roots, chosen = as_list(outputs), as_list(inputs)
    start = seed(roots, as_list(grad_outputs, len(roots)), create_graph)
    targets = targets_of(chosen)
    arrived = run_backward(
        start, targets, retain_graph=retain_graph, create_graph=create_graph, fill_grads=False
    )
    results: list[Any] = []
    for position, (tensor, target) in enumerate(zip(chosen, targets, strict=True)):
        found = arrived.get(target)
        if found is not None:
            results.append(found if isinstance(found, Tensor) else wrap(np.array(found, order="C")))
        elif materialize_grads:
            results.append(zeros_like(tensor, requires_grad=create_graph))
        elif allow_unused:
            results.append(None)
        else:
            raise RuntimeError(
                f"Input {position} was not used to compute the outputs. If that is as it should "
                "be, pass `allow_unused=True`."
            )
    if is_detecting() and any(part is not None and part.isnan().any() for part in results):
        raise RuntimeError("grad returned nan values. Call backward() to have their source named.")
    return (
        dict(zip(inputs, results, strict=True)) if isinstance(inputs, Mapping) else tuple(results)
    )


class _AnyTensor(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor)


class Variable(metaclass=_AnyTensor):
    """An old spelling, from when tensors had to be wrapped to be differentiated."""

    def __new__(cls, data: Tensor, requires_grad: bool = False, volatile: bool = False) -> Tensor:  # type: ignore[misc]
        if not isinstance(data, Tensor):
            raise TypeError(f"Variable wraps a tensor, not {type(data).__name__}.")
        if volatile:
            warnings.warn("`volatile` has no effect. Use `with no_grad():`.", stacklevel=2)
        return data.detach().requires_grad_(requires_grad)
