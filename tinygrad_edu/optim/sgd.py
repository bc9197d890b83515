"""Stochastic gradient descent."""

from tinygrad_edu.core.base import Value
from tinygrad_edu.optim.optimizer import (
    Optimizer,
    Params,
    Settings,
    State,
    downhill_formula,
    downhill_gradient,
    refuse_differentiable,
    require_not_negative,
)
from tinygrad_edu.optim.packing import elementwise


class SGD(Optimizer):
    """A step against the gradient: ``w -= lr * grad``.

    With `momentum`, the step follows a running sum of gradients instead. `weight_decay` adds
    ``weight_decay * w`` to the gradient, which pulls the weights towards 0.

    >>> w = tg.tensor(1.0, requires_grad=True)
    >>> sgd = optim.SGD([w], lr=0.1)
    >>> (w * w).backward()
    >>> sgd.step()
    >>> w
    tensor(0.8000, requires_grad=True)
    """

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        require_not_negative(lr=lr, momentum=momentum, weight_decay=weight_decay)
        refuse_differentiable(differentiable)
        if nesterov and (momentum == 0 or dampening != 0):
            raise ValueError("Nesterov momentum needs a momentum above 0, and no dampening.")
        settings = dict(lr=lr, momentum=momentum, dampening=dampening, weight_decay=weight_decay)
        switches = dict(
            maximize=maximize, foreach=foreach, differentiable=differentiable, fused=fused
        )
        super().__init__(params, {**settings, "nesterov": nesterov, **switches})

    @elementwise
    def update(self, param: Value, grad: Value, state: State, settings: Settings) -> None:
        momentum, dampening = settings["momentum"], settings["dampening"]
        grad = downhill_gradient(param, grad, settings)
        if momentum:
            velocity = state.get("momentum_buffer")
            if velocity is None:
                velocity = state["momentum_buffer"] = grad * 1
            else:
                velocity *= momentum
                velocity += (1 - dampening) * grad if dampening else grad
            grad = grad + momentum * velocity if settings["nesterov"] else velocity
        param -= settings["lr"] * grad

    def formula(self, state: State, settings: Settings) -> str:
        if not settings["momentum"]:
            return downhill_formula("{lr} · g", settings)
        share = "(1 − {dampening}) · g" if settings["dampening"] else "g"
        v = (
            f"{{momentum}} · {{momentum_buffer}} + {share}"
            if state.get("momentum_buffer") is not None
            else "g"
        )
        change = "{lr} · (g + {momentum} · v)" if settings["nesterov"] else "{lr} · v"
        return downhill_formula(change, settings, f"v = {v}")
