"""What ``tg.exp(x)`` needs and ``x.exp()`` does not: a check that `x` is a tensor, and ``out=``."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from tinygrad_edu.core.base import Tensor, TensorBase
from tinygrad_edu.core.messages.errors import require_tensor
from tinygrad_edu.core.recording.grad_mode import grad_enabled
from tinygrad_edu.operations.arranging.resizing import resize_
from tinygrad_edu.operations.inplace import require_fit, write
from tinygrad_edu.operations.properties import is_tensor

type _Function = Callable[..., Any]


def function_forms(namespace: dict[str, Any]) -> dict[str, _Function]:
    """The function form of each operation that a module lists in its `__all__`."""
    return {
        name: _function_form(namespace[name], namespace["__name__"], name)
        for name in namespace["__all__"]
        if inspect.isfunction(namespace.get(name))
        and namespace[name].__module__.startswith("tinygrad_edu.operations.")
    }


def _function_form(operation: _Function, module: str, name: str) -> _Function:
    @functools.wraps(operation)
    def function(*args: Any, out: Tensor | None = None, **kwargs: Any) -> Any:
        # An array has methods of the same names, which would do other things without complaint.
        if not (args and isinstance(args[0], TensorBase)) and _takes_tensor(operation):
            _require_tensors(operation, name, args, kwargs)
        try:
            if out is None:
                return operation(*args, **kwargs)
            return _into(out, operation, name, args, kwargs)
        except AttributeError:
            _require_tensors(operation, name, args, kwargs)
            raise

    function.__module__, function.__name__, function.__qualname__ = module, name, name  # for pickle
    return function


@functools.cache
def _takes_tensor(operation: _Function) -> bool:
    return next(iter(operation.__annotations__.values())) is Tensor


def _require_tensors(operation: _Function, name: str, args: Any, kwargs: Any) -> None:
    for parameter, value in inspect.signature(operation).bind(*args, **kwargs).arguments.items():
        if operation.__annotations__[parameter] is Tensor:
            for item in value if parameter == "tensors" else [value]:
                require_tensor(item, name)


def _into(out: Tensor, operation: _Function, name: str, args: Any, kwargs: Any) -> Tensor:
    if "options" in operation.__annotations__:  # it makes a new tensor, of any dtype
        kwargs = {"dtype": out.dtype} | kwargs
    result = operation(*args, **kwargs)
    if not is_tensor(result):
        raise TypeError(f"{name} does not give one tensor, so it takes no `out=`.")
    if grad_enabled.on and (result.requires_grad or out.requires_grad):
        raise RuntimeError(f"{name} cannot record a gradient with `out=`. Use what it returns.")
    require_fit(out if out.shape == result.shape else resize_(out, result.shape), result)
    return write(out, result)
