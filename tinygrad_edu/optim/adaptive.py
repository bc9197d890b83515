"""Optimizers that give each weight a step size of its own, from its past squared gradients."""

from tinygrad_edu.core.base import Value
from tinygrad_edu.optim.optimizer import (
    Optimizer,
    Params,
    Settings,
    State,
    buffer,
    count_step,
    downhill_formula,
    downhill_gradient,
    refuse_differentiable,
    require_not_negative,
)
from tinygrad_edu.optim.packing import elementwise
from tinygrad_edu.primitives.arithmetic import sqrt


class Adagrad(Optimizer):
    """``w -= lr * grad / (√s + eps)``, where s is the sum of all squared gradients so far.

    The sum only grows, so the steps only shrink. Weights that are seldom used keep larger ones.

    >>> w = tg.tensor(1.0, requires_grad=True)
    >>> (3 * w).backward()
    >>> optim.Adagrad([w], lr=0.1).step()
    >>> w
    tensor(0.9000, requires_grad=True)
    """

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        settings = dict(lr=lr, lr_decay=lr_decay, eps=eps, weight_decay=weight_decay)
        settings.update(initial_accumulator_value=initial_accumulator_value)
        require_not_negative(**settings)
        refuse_differentiable(differentiable)
        switches = dict(
            foreach=foreach, maximize=maximize, differentiable=differentiable, fused=fused
        )
        super().__init__(params, settings | switches)

    @elementwise
    def update(self, param: Value, grad: Value, state: State, settings: Settings) -> None:
        step, grad = count_step(state), downhill_gradient(param, grad, settings)
        total = buffer(state, "sum", param, settings["initial_accumulator_value"])
        total += grad * grad
        lr = settings["lr"] / (1 + (step - 1) * settings["lr_decay"])
        param -= lr * grad / (sqrt(total) + settings["eps"])

    def formula(self, state: State, settings: Settings) -> str:
        rate = "{lr} / (1 + (t − 1) · {lr_decay})" if settings["lr_decay"] else "{lr}"
        where = "s = {sum} + g²" if state else "s = {initial_accumulator_value} + g²"
        return downhill_formula(f"{rate} · g / (√s + {{eps}})", settings, where)


class RMSprop(Optimizer):
    """``w -= lr * grad / (√v + eps)``, where v is a running mean of the squared gradient.

    `centered` uses the gradient's variance for v. `momentum` follows a running sum of the steps.
    """

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        settings = dict(lr=lr, momentum=momentum, alpha=alpha, eps=eps, centered=centered)
        settings.update(weight_decay=weight_decay)
        require_not_negative(**settings)
        refuse_differentiable(differentiable)
        switches = dict(
            capturable=capturable, foreach=foreach, maximize=maximize, differentiable=differentiable
        )
        super().__init__(params, settings | switches)

    @elementwise
    def update(self, param: Value, grad: Value, state: State, settings: Settings) -> None:
        count_step(state)
        alpha, grad = settings["alpha"], downhill_gradient(param, grad, settings)
        square = buffer(state, "square_avg", param)
        square *= alpha
        square += (1 - alpha) * grad * grad
        velocity = buffer(state, "momentum_buffer", param) if settings["momentum"] else None
        if settings["centered"]:
            mean = buffer(state, "grad_avg", param)
            mean += (1 - alpha) * (grad - mean)
            square = square - mean * mean
        change = grad / (sqrt(square) + settings["eps"])
        if velocity is not None:
            velocity *= settings["momentum"]
            velocity += change
            change = velocity
        param -= settings["lr"] * change

    def formula(self, state: State, settings: Settings) -> str:
        change = "g / (√(v − m²) + {eps})" if settings["centered"] else "g / (√v + {eps})"
        where = (
            "v = {alpha} · {square_avg} + (1 − {alpha}) · g²; m = {alpha} · {grad_avg} + "
            f"(1 − {{alpha}}) · g; b = {{momentum}} · {{momentum_buffer}} + {change}"
        )
        return downhill_formula(
            f"{{lr}} · {'b' if settings['momentum'] else change}", settings, where
        )


class Adadelta(Optimizer):
    """``w -= lr * grad * √(u + eps) / √(v + eps)``, which needs no tuned learning rate.

    u and v are running means of the squared steps and of the squared gradients.
    """

    def __init__(
        self,
        params: Params,
        lr: float = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        capturable: bool = False,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        settings = dict(lr=lr, rho=rho, eps=eps, weight_decay=weight_decay)
        require_not_negative(**settings)
        refuse_differentiable(differentiable)
        if rho > 1:
            raise ValueError(f"rho cannot be above 1, but is {rho}.")
        switches = dict(
            maximize=maximize, capturable=capturable, foreach=foreach, differentiable=differentiable
        )
        super().__init__(params, settings | switches)

    @elementwise
    def update(self, param: Value, grad: Value, state: State, settings: Settings) -> None:
        count_step(state)
        rho, eps, grad = settings["rho"], settings["eps"], downhill_gradient(param, grad, settings)
        square, past_changes = buffer(state, "square_avg", param), buffer(state, "acc_delta", param)
        square *= rho
        square += (1 - rho) * grad * grad
        change = sqrt(past_changes + eps) / sqrt(square + eps) * grad
        past_changes *= rho
        past_changes += (1 - rho) * change * change
        param -= settings["lr"] * change

    def formula(self, state: State, settings: Settings) -> str:
        where = "v = {rho} · {square_avg} + (1 − {rho}) · g²"
        return downhill_formula("{lr} · √({acc_delta} + {eps}) / √(v + {eps}) · g", settings, where)
