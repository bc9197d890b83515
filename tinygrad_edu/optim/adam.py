"""Adam, which scales each weight's step by the usual size of its gradient."""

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
from tinygrad_edu.primitives.comparison import maximum

MOMENTS = "m = {β₁} · {exp_avg} + (1 − {β₁}) · g; v = {β₂} · {exp_avg_sq} + (1 − {β₂}) · g²"


class Adam(Optimizer):
    """``w -= lr * m / (√v + eps)``, where m and v are running means of the gradient and its square.

    Both start at 0, so in the early steps they are scaled up to make up for that.

    >>> w = tg.tensor(1.0, requires_grad=True)
    >>> adam = optim.Adam([w], lr=0.1)
    >>> (1000 * w).backward()
    >>> adam.step()  # the first step is lr, however large the gradient
    >>> w
    tensor(0.9000, requires_grad=True)
    """

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
    ) -> None:
        require_not_negative(lr=lr, eps=eps, weight_decay=weight_decay)
        refuse_differentiable(differentiable)
        settings = dict(
            lr=lr, betas=require_betas(betas), eps=eps, weight_decay=weight_decay, amsgrad=amsgrad
        )
        switches = dict(
            maximize=maximize,
            foreach=foreach,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=decoupled_weight_decay,
        )
        super().__init__(params, settings | switches)

    @elementwise
    def update(self, param: Value, grad: Value, state: State, settings: Settings) -> None:
        lr, (beta1, beta2) = settings["lr"], settings["betas"]
        step, grad = count_step(state), downhill_gradient(param, grad, settings)
        mean, square = update_moments(param, grad, state, settings)
        if settings["amsgrad"]:
            largest = buffer(state, "max_exp_avg_sq", param)
            square = maximum(largest, square)
            largest[...] = square
        spread = sqrt(square) / (1 - beta2**step) ** 0.5 + settings["eps"]
        param -= lr / (1 - beta1**step) * mean / spread

    def formula(self, state: State, settings: Settings) -> str:
        v = "max({max_exp_avg_sq}, v)" if settings["amsgrad"] else "v"
        where = f"{MOMENTS}; m̂ = m / (1 − {{β₁}}^t); v̂ = {v} / (1 − {{β₂}}^t)"
        return downhill_formula("{lr} · m̂ / (√v̂ + {eps})", settings, where)


class AdamW(Adam):
    """Adam with its weight decay applied to the weights directly, not through the gradient."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(
            params,
            lr,
            betas,
            eps,
            weight_decay,
            amsgrad,
            foreach=foreach,
            maximize=maximize,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=True,
        )


def update_moments(
    param: Value, grad: Value, state: State, settings: Settings
) -> tuple[Value, Value]:
    """Move the running means of the gradient and of its square, and return them."""
    beta1, beta2 = settings["betas"]
    mean, square = buffer(state, "exp_avg", param), buffer(state, "exp_avg_sq", param)
    mean += (1 - beta1) * (grad - mean)
    square *= beta2
    square += (1 - beta2) * grad * grad
    return mean, square


def require_betas(betas: tuple[float, float]) -> tuple[float, ...]:
    if len(betas) != 2 or not all(0 <= beta < 1 for beta in betas):
        raise ValueError(f"betas must be two numbers, at least 0 and below 1, not {betas}.")
    return tuple(betas)
