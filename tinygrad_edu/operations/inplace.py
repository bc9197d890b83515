"""Changing a tensor in place, without spoiling a gradient.

No primitive has an in-place derivative. A recorded write computes the new value the ordinary
way, copies it in, and gives the tensor the new value's history. Any node that saved the old
value can tell from the version that it is gone, and raises if backward asks for it.
"""

import functools
from collections.abc import Callable
from typing import Any, Concatenate

import numpy as np

from tinygrad_edu.core.apply import apply
from tinygrad_edu.core.base import Tensor, TensorBase, Value, raw, wrap
from tinygrad_edu.core.observers.provenance import composite, user_place
from tinygrad_edu.core.recording.grad_mode import grad_enabled
from tinygrad_edu.core.recording.views import rebind
from tinygrad_edu.core.values.promotion import promote_types, scalar_dtype
from tinygrad_edu.operations.arranging.indexing import parse_subscript
from tinygrad_edu.operations.making.conversion import require_storable
from tinygrad_edu.operations.pointwise.arithmetic import Operand
from tinygrad_edu.operations.support.flat import with_zero_slope
from tinygrad_edu.primitives.indexing import INDEX, Key, assign, index, index_put, subarray
from tinygrad_edu.primitives.reshaping import clone

EVERYWHERE: Key = (...,)


def write(
    target: Tensor, value: Value, key: Key = EVERYWHERE, *indices: Value, is_result: bool = False
) -> Tensor:
    """Put `value` into `target` at `key`. Every write to a tensor comes through here.

    `is_result` says that `value` was computed from the target, and so continues its history.
    """
    recorded = _is_recorded(target, value) and target._array.dtype.kind == "f"
    base = target if target._view is None else target._view.base
    if recorded and base._requires_grad and base._node is None:
        raise RuntimeError(
            f"{'A leaf' if base is target else 'A view of a leaf'} Variable that requires grad is "
            "being used in an in-place operation. To update a weight by hand, do it inside "
            "`with no_grad():`."
        )
    _require_writable(target, value, key, recorded)
    if not recorded:
        history = None
    elif target._view is not None:
        history = _write_through_view(target, value, key, indices)
    elif is_result:
        history = value.to(target.dtype)
    else:
        history = apply(index_put, target, value, key, *indices)

    apply(assign, target, value, key, *indices)
    target._version.mark_written(user_place())
    if history is not None:
        rebind(base, history)  # its other views catch up when they are next used
    return target


def _is_recorded(*operands: Any) -> bool:
    return grad_enabled.on and any(getattr(x, "requires_grad", False) for x in operands)


def _require_writable(target: Tensor, value: Value, key: Key, recorded: bool) -> None:
    array = target._array
    if not array.flags.writeable:
        raise RuntimeError(
            "This tensor shares read-only memory, such as a mapped file. Change a `.clone()`."
        )
    if (
        0 in array.strides
        and _has_repeats(array if INDEX in key else array[key])
        and (recorded or np.ndim(raw(value)))
    ):
        raise RuntimeError(
            "More than one element of the written-to tensor refers to a single memory location, "
            "as after `expand`. Change a `.clone()`."
        )


def _has_repeats(array: Any) -> bool:
    axes = zip(array.strides, array.shape, strict=True)
    return array.size > 0 and any(step == 0 and size > 1 for step, size in axes)


@composite
def _write_through_view(view: Tensor, value: Value, key: Key, indices: tuple[Value, ...]) -> Tensor:
    """The base as it will be after the write. To find where the write lands, number the base's
    elements and take the same view of the numbers."""
    assert view._view is not None
    base = view._view.base
    numbers = np.arange(base._array.size).reshape(base._array.shape)
    places = view._view.replay(numbers, lambda primitive, *args: primitive.forward(*args))
    places = index(places, key, *indices)
    return apply(index_put, base.reshape(-1), value, (INDEX,), places).reshape(base.shape)


def in_place[**Params](
    operation: Callable[Concatenate[Tensor, Params], Tensor],
) -> Callable[Concatenate[Tensor, Params], Tensor]:
    """Make ``x.add_(y)`` out of ``x.add(y)``."""

    def method(self: Tensor, /, *args: Params.args, **kwargs: Params.kwargs) -> Tensor:
        old = self
        if _is_recorded(self, *args, *kwargs.values()) and (self.grad_fn or not self.requires_grad):
            copy = apply(clone, wrap(self._array), "C")  # the rules may need the old value
            old = wrap(copy._array, node=self._node)
        new = operation(old, *[old if arg is self else arg for arg in args], **kwargs)  # type: ignore[arg-type]
        require_fit(self, new)
        if new._array.dtype == bool:  # a comparison, whose answers are stored as numbers
            new = with_zero_slope(new.to(self.dtype), old, *args)
        return write(self, new, is_result=True)

    functools.update_wrapper(method, operation)
    method.__name__ += "_"
    method.__doc__ = f"`{operation.__name__}`, written into the tensor itself."
    return method


def require_fit(target: Tensor, result: Tensor) -> None:
    old, new = target._array, result._array
    if old.shape != new.shape:
        raise RuntimeError(
            f"An in-place operation cannot change a shape, here from {list(old.shape)} to "
            f"{list(new.shape)}. Write `x = x + y` in place of `x += y`."
        )
    if old.dtype != new.dtype and promote_types(old.dtype, new.dtype).kind not in _kinds(old.dtype):
        raise RuntimeError(
            f"The result, of {result.dtype}, cannot be stored in place in a tensor of "
            f"{target.dtype}. Write `x = x / 2` in place of `x /= 2`, or start from `.float()`."
        )


def _kinds(dtype: np.dtype[Any]) -> str:
    return "iu" if dtype.kind in "iu" else dtype.kind


def setitem(input: Tensor, subscript: Any, value: Operand) -> None:
    """``input[subscript] = value``."""
    view_key, index_key, indices = parse_subscript(subscript)
    value = _as_writable(value, input)
    if not indices and view_key is not None:
        write(input, value, view_key)
    else:
        target = input if view_key is None else apply(subarray, input, view_key)
        write(target, value, index_key, *indices)


def _as_writable(value: Value, target: Tensor) -> Value:
    """A number or a tensor. Leading dimensions of size one do not count against the place's."""
    if not isinstance(value, TensorBase):
        scalar_dtype(value)  # refuses what is no number
        require_storable(value, target._array.dtype)
        return np.asarray(value)
    shape = value._array.shape
    spare = next((axis for axis, size in enumerate(shape) if size != 1), len(shape))
    return value.reshape(shape[spare:]) if spare else value  # type: ignore[attr-defined]


def copy_(input: Tensor, src: Tensor, non_blocking: bool = False) -> Tensor:
    """Overwrite the elements with those of `src`, which is broadcast and converted to fit."""
    if np.ndim(raw(src)) > input.ndim:
        raise RuntimeError(f"Cannot copy shape {list(src.shape)} into shape {list(input.shape)}.")
    return write(input, src)


def fill_(input: Tensor, value: Operand) -> Tensor:
    """Set every element to `value`."""
    if np.ndim(raw(value)):
        raise RuntimeError("fill_ takes one value. To copy many, use `copy_`.")
    return write(input, _as_writable(value, input))


def apply_(input: Tensor, callable: Callable[[Any], Any]) -> Tensor:
    """Replace each element by what a Python function gives for it. No gradient can follow that."""
    if input.requires_grad:
        raise RuntimeError("apply_ cannot change a tensor that requires grad. Use `.detach()`.")
    values = input.new_tensor([callable(number) for number in input.flatten().tolist()])
    return write(input, values.view_as(input))


def zero_(input: Tensor) -> Tensor:
    """Set every element to 0."""
    return fill_(input, 0)
