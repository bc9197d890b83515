"""Adam's relatives. Each changes one part of its update."""

from tinygrad_edu.core.base import Value
from tinygrad_edu.optim.adam import MOMENTS, require_betas, update_moments
from tinygrad_edu.optim.optimizer import (
    Optimizer,
    Params,
    Settings,
    State,
    buffer,
    count_step,
    downhill_formula,
    downhill_gradient,
    full_as,
    refuse_differentiable,
    require_not_negative,
)
from tinygrad_edu.optim.packing import elementwise
from tinygrad_edu.primitives.arithmetic import sqrt
from tinygrad_edu.primitives.comparison import maximum, where


class Adamax(Optimizer):
    """Adam, dividing by the largest recent gradient in place of the root mean square.

    >>> w = tg.tensor(1.0, requires_grad=True)
    >>> (3 * w).backward()
    >>> optim.Adamax([w], lr=0.1).step()
    >>> w
    tensor(0.9000, requires_grad=True)
    """

    def __init__(
        self,
        params: Params,
        lr: float = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:
        require_not_negative(lr=lr, eps=eps, weight_decay=weight_decay)
        refuse_differentiable(differentiable)
        settings = dict(lr=lr, betas=require_betas(betas), eps=eps, weight_decay=weight_decay)
        switches = dict(
            foreach=foreach, maximize=maximize, differentiable=differentiable, capturable=capturable
        )
        super().__init__(params, settings | switches)

    @elementwise
    def update(self, param: Value, grad: Value, state: State, settings: Settings) -> None:
        beta1, beta2 = settings["betas"]
        step, grad = count_step(state), downhill_gradient(param, grad, settings)
        mean, largest = buffer(state, "exp_avg", param), buffer(state, "exp_inf", param)
        mean += (1 - beta1) * (grad - mean)
        largest[...] = maximum(beta2 * largest, abs(grad) + settings["eps"])
        param -= settings["lr"] / (1 - beta1**step) * mean / largest

    def formula(self, state: State, settings: Settings) -> str:
        where = f"{MOMENTS}; u = max({{β₂}} · {{exp_inf}}, |g| + {{eps}})"
        return downhill_formula("{lr} / (1 − {β₁}^t) · m / u", settings, where)


class NAdam(Optimizer):
    """Adam with Nesterov momentum: it steps along the mean as it will be one step from now."""

    def __init__(
        self,
        params: Params,
        lr: float = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum_decay: float = 4e-3,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
    ) -> None:
        require_not_negative(
            lr=lr, eps=eps, weight_decay=weight_decay, momentum_decay=momentum_decay
        )
        refuse_differentiable(differentiable)
        settings = dict(lr=lr, betas=require_betas(betas), eps=eps, weight_decay=weight_decay)
        settings.update(
            momentum_decay=momentum_decay, decoupled_weight_decay=decoupled_weight_decay
        )
        switches = dict(
            maximize=maximize, foreach=foreach, capturable=capturable, differentiable=differentiable
        )
        super().__init__(params, settings | switches)

    def update(self, param: Value, grad: Value, state: State, settings: Settings) -> None:
        beta1, beta2 = settings["betas"]
        step, grad = count_step(state), downhill_gradient(param, grad, settings)
        # The momentum starts at half of beta1, and creeps up to it.
        now, later = (
            beta1 * (1 - 0.5 * 0.96 ** (t * settings["momentum_decay"])) for t in (step, step + 1)
        )
        if "mu_product" not in state:
            state["mu_product"] = full_as(param, (), 1)
        state["mu_product"] *= now
        product = state["mu_product"]
        mean, square = update_moments(param, grad, state, settings)
        ahead = (1 - now) / (1 - product) * grad + later / (1 - product * later) * mean
        param -= settings["lr"] * ahead / (sqrt(square / (1 - beta2**step)) + settings["eps"])

    def formula(self, state: State, settings: Settings) -> str:
        where = (
            f"{MOMENTS}; now = {{β₁}} · (1 − 0.5 · 0.96^(t · {{momentum_decay}})); "
            "later = {β₁} · (1 − 0.5 · 0.96^((t + 1) · {momentum_decay})); "
            f"p = {'{mu_product} · ' if state else ''}now; v̂ = v / (1 − {{β₂}}^t); "
            "m̂ = (1 − now) / (1 − p) · g + later / (1 − p · later) · m"
        )
        return downhill_formula("{lr} · m̂ / (√v̂ + {eps})", settings, where)


class RAdam(Optimizer):
    """Adam with a warm-up built in: it trusts the mean square only as gradients accumulate."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
    ) -> None:
        require_not_negative(lr=lr, eps=eps, weight_decay=weight_decay)
        refuse_differentiable(differentiable)
        settings = dict(lr=lr, betas=require_betas(betas), eps=eps, weight_decay=weight_decay)
        switches = dict(maximize=maximize, foreach=foreach, capturable=capturable)
        switches.update(
            decoupled_weight_decay=decoupled_weight_decay, differentiable=differentiable
        )
        super().__init__(params, settings | switches)

    @elementwise
    def update(self, param: Value, grad: Value, state: State, settings: Settings) -> None:
        beta1, beta2 = settings["betas"]
        step, grad = count_step(state), downhill_gradient(param, grad, settings)
        mean, square = update_moments(param, grad, state, settings)
        change = settings["lr"] / (1 - beta1**step) * mean
        # How many gradients the mean square is worth: in the end, and so far.
        most = 2 / (1 - beta2) - 1
        worth = most - 2 * step * beta2**step / (1 - beta2**step)
        if most > 5:
            trust = abs((worth - 4) * (worth - 2) * most / ((most - 4) * (most - 2) * worth)) ** 0.5
            scale = trust * (1 - beta2**step) ** 0.5 / (sqrt(square) + settings["eps"])
            change = where(worth > 5, change * scale, change)
        param -= change

    def formula(self, state: State, settings: Settings) -> str:
        where = (
            f"{MOMENTS}; m̂ = m / (1 − {{β₁}}^t); most = 2 / (1 − {{β₂}}) − 1; "
            "ρ = most − 2 · t · {β₂}^t / (1 − {β₂}^t); "
            "r = √|(ρ − 4) · (ρ − 2) · most / ((most − 4) · (most − 2) · ρ)|; "
            "scale = [ρ ≤ 5] + [ρ > 5] · r · √(1 − {β₂}^t) / (√v + {eps})"
        )
        return downhill_formula("{lr} · m̂ · scale", settings, where)
