"""Adam, which scales each weight's step by the usual size of its gradient."""

from __future__ import annotations

from tinygrad_edu.core.base import Value
from tinygrad_edu.optim.optimizer import (
    Optimizer,
    Params,
    Settings,
    State,
    count_step,
    refuse_differentiable,
    require_not_negative,
    zeros_like,
)
from tinygrad_edu.optim.packing import elementwise
from tinygrad_edu.primitives.arithmetic import sqrt
from tinygrad_edu.primitives.selection import maximum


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
        if not all(0 <= beta < 1 for beta in betas):
            raise ValueError(f"Both betas must be at least 0 and below 1, but they are {betas}.")
        settings = dict(
            lr=lr, betas=tuple(betas), eps=eps, weight_decay=weight_decay, amsgrad=amsgrad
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
        lr, (beta1, beta2), decay = settings["lr"], settings["betas"], settings["weight_decay"]
        step = count_step(state)
        if "exp_avg" not in state:
            state.update(exp_avg=zeros_like(param), exp_avg_sq=zeros_like(param))
        if settings["maximize"]:
            grad = -grad
        if decay and settings["decoupled_weight_decay"]:
            param *= 1 - lr * decay
        elif decay:
            grad = grad + decay * param

        mean, square = state["exp_avg"], state["exp_avg_sq"]
        mean += (1 - beta1) * (grad - mean)
        square *= beta2
        square += (1 - beta2) * grad * grad
        if settings["amsgrad"]:
            largest: Value = state.setdefault("max_exp_avg_sq", zeros_like(param))
            square = maximum(largest, square)
            largest[...] = square
        spread = sqrt(square) / (1 - beta2**step) ** 0.5 + settings["eps"]
        param -= lr / (1 - beta1**step) * mean / spread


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
