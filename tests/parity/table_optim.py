"""Optimizers and their schedules."""

from tests.parity.table import Raises

_PROBLEM = """
w, b = x(3, 2).detach().requires_grad_(), x(2).detach().requires_grad_()
data, unused = x(5, 3).detach(), torch.ones(2, requires_grad=True)
def closure():
    opt.zero_grad()
    loss = ((data @ w + b).tanh() - 0.3).square().mean()
    loss.backward()
    return loss
"""


def _trains(name, *options):
    return [
        f"""{_PROBLEM}
opt = optim.{name}([w, b, unused], {given})
losses = [opt.step(closure).item() for _ in range(9)]
saved = opt.state_dict()
losses, w.detach(), b.detach(), repr(opt), saved["param_groups"], saved["state"][1]
"""
        for given in ("", *options)
    ]


def _refuses(name, *options):
    return [Raises(ValueError, f"optim.{name}([torch.ones(1)], {given})") for given in options]


def _with(source):
    return f"{_PROBLEM}\nopt = optim.SGD([w, b], lr=0.1, momentum=0.5)\n{source}"


_COMMON = "lr=0.1, weight_decay=0.1", "lr=0.05, maximize=True"
_ADAM = *_COMMON, "lr=0.1, betas=(0.5, 0.9), eps=0.01"
_DECOUPLED = "lr=0.1, weight_decay=0.3, decoupled_weight_decay=True"
_BAD = "lr=-1", "eps=-1", "weight_decay=-1"

TABLE = {
    "optim.SGD": [
        *_trains("SGD", "lr=0.1, momentum=0.9, nesterov=True, weight_decay=0.1")[1:],
        *_trains("SGD", "lr=0.1, momentum=0.9, dampening=0.5, maximize=True")[1:],
        _PROBLEM + "opt = optim.SGD([w, b], 0.1); opt.step(closure); w.detach(), opt.state_dict()",
        *_refuses("SGD", "lr=-1", "momentum=-1", "nesterov=True"),
    ],
    "optim.Adam": [
        *_trains("Adam", *_ADAM, _DECOUPLED, "lr=0.3, betas=(0.5, 0.5), amsgrad=True"),
        *_refuses("Adam", *_BAD, "betas=(1.0, 0.5)"),
    ],
    "optim.AdamW": _trains("AdamW", *_ADAM),
    "optim.Adamax": _trains("Adamax", *_ADAM) + _refuses("Adamax", *_BAD, "betas=(0.5, 1.0)"),
    "optim.NAdam": [
        *_trains("NAdam", *_ADAM, _DECOUPLED, "momentum_decay=0.5"),
        *_refuses("NAdam", *_BAD, "momentum_decay=-1"),
    ],
    "optim.RAdam": [
        *_trains("RAdam", *_ADAM, _DECOUPLED, "lr=0.1, betas=(0.9, 0.6)"),
        *_refuses("RAdam", *_BAD),
    ],
    "optim.Adagrad": [
        *_trains("Adagrad", *_COMMON, "lr=0.1, lr_decay=0.5, initial_accumulator_value=0.2"),
        *_refuses("Adagrad", *_BAD, "lr_decay=-1", "initial_accumulator_value=-1"),
    ],
    "optim.Adadelta": [
        *_trains("Adadelta", *_COMMON, "rho=0.5, eps=0.01"),
        *_refuses("Adadelta", *_BAD, "rho=2"),
    ],
    "optim.RMSprop": [
        *_trains("RMSprop", *_COMMON, "momentum=0.5", "alpha=0.7, centered=True, momentum=0.1"),
        *_refuses("RMSprop", *_BAD, "alpha=-1", "momentum=-1"),
    ],
    "optim.LBFGS": [
        *(
            f"""{_PROBLEM}
opt = optim.LBFGS([w, b, unused], {given})
opt.step(closure), opt.step(closure).item(), w.detach(), repr(opt), opt.state[w]["func_evals"]
""".replace("opt.step(closure),", "opt.step(closure).detach(),")
            for search in ("lr=0.1, max_iter=3", "max_iter=2, line_search_fn='strong_wolfe'")
            for given in (search, f"{search}, maximize=True")
        ),
        Raises(TypeError, "optim.LBFGS([torch.ones(1)]).step()"),
        Raises(ValueError, "optim.LBFGS([{'params': [torch.ones(1)]} for _ in range(2)])"),
        Raises(
            RuntimeError, _PROBLEM + "opt = optim.LBFGS([w], line_search_fn='x'); opt.step(closure)"
        ),
    ],
    "optim.Optimizer": [
        _PROBLEM
        + """
class Lion(optim.Optimizer):
    def __init__(self, params, lr):
        super().__init__(params, dict(lr=lr))

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for p in group["params"]:
                if p.grad is None:
                    continue
                state = self.state[p]
                if len(state) == 0:
                    state["step"], state["mean"] = 0, torch.zeros_like(p)
                state["step"] += 1
                state["mean"].mul_(0.9).add_(p.grad, alpha=0.1)
                p.data.add_(state["mean"].sign(), alpha=-group["lr"])

opt = Lion([w, b, unused], 0.1)
for _ in range(3):
    closure()
    opt.step()
    opt.load_state_dict(opt.state_dict())
w.detach(), opt.state_dict(), repr(opt), opt.defaults["lr"]
""",
        "optim.SGD(nn.Linear(2, 2).named_parameters()).state_dict()",
        """
import copy, importlib
required = importlib.import_module(optim.Optimizer.__module__).required
class Own(optim.Optimizer):
    def __setstate__(self, state):
        super().__setstate__(state)
opt = Own([{"params": [torch.ones(1)], "lr": 0.1}], {"lr": required})
opt.state["calls"] = 3
opt.load_state_dict(opt.state_dict())
try:
    opt.add_param_group({"params": [torch.ones(1)]})
except ValueError:
    opt.state["calls"] += 1
copy.deepcopy(opt).state_dict()
""",
        Raises(TypeError, "optim.Optimizer(torch.ones(2), {})"),
        Raises(TypeError, "optim.Optimizer([1.0], {})"),
        Raises(ValueError, "optim.Optimizer([], {})"),
        Raises(ValueError, "optim.Optimizer([x(2)], {})"),
    ],
    "optim.Optimizer.step": [_with("closure(); opt.step(), w.detach()")],
    "optim.Optimizer.zero_grad": [
        _with("closure(); opt.zero_grad(); w.grad"),
        _with("closure(); opt.zero_grad(set_to_none=False); w.grad"),
    ],
    "optim.Optimizer.add_param_group": [
        _with("opt.add_param_group({'params': unused, 'lr': 0.5}); repr(opt)"),
        Raises(ValueError, _with("opt.add_param_group({'params': [w]})")),
        Raises(TypeError, _with("opt.add_param_group({'params': {unused}})")),
    ],
    "optim.Optimizer.state_dict": [_with("opt.step(closure); opt.state_dict()")],
    "optim.Optimizer.load_state_dict": [
        _with("""
opt.step(closure)
saved, opt = opt.state_dict(), optim.SGD([w, b], lr=7)
opt.load_state_dict(saved)
opt.step(closure)
w.detach(), repr(opt)
"""),
        Raises(ValueError, _with("optim.SGD([w]).load_state_dict(opt.state_dict())")),
    ],
}

_TWO_GROUPS = """
L = optim.lr_scheduler
groups = [{"params": [torch.ones(1)]}, {"params": [torch.ones(1)], "lr": 0.3}]
opt = optim.%s(groups, lr=0.1)
"""

# Each is made with `opt` and `L` at hand. tests/optim also resumes each from a state_dict.
SCHEDULES = {
    "StepLR": ["L.StepLR(opt, 3)", "L.StepLR(opt, step_size=1, gamma=0.7)"],
    "MultiStepLR": ["L.MultiStepLR(opt, [5, 2, 2], gamma=0.3)", "L.MultiStepLR(opt, [0, 4])"],
    "ExponentialLR": ["L.ExponentialLR(opt, 0.9)"],
    "ConstantLR": ["L.ConstantLR(opt)", "L.ConstantLR(opt, 0.7, 2)"],
    "LinearLR": ["L.LinearLR(opt)", "L.LinearLR(opt, 1.0, 0.0, 8)"],
    "PolynomialLR": ["L.PolynomialLR(opt)", "L.PolynomialLR(opt, 9, 2.5)"],
    "LambdaLR": [
        "L.LambdaLR(opt, lambda e: 0.9**e)",
        "L.LambdaLR(opt, [lambda e: e // 3, lambda e: 1 / (e + 2)])",
    ],
    "MultiplicativeLR": ["L.MultiplicativeLR(opt, lambda e: 1 - 1 / (e + 2))"],
    "CosineAnnealingLR": ["L.CosineAnnealingLR(opt, 20)", "L.CosineAnnealingLR(opt, 3, 0.01)"],
    "CosineAnnealingWarmRestarts": [
        "L.CosineAnnealingWarmRestarts(opt, 3)",
        "L.CosineAnnealingWarmRestarts(opt, 2, T_mult=2, eta_min=0.01)",
    ],
    "CyclicLR": [
        "L.CyclicLR(opt, 0.01, [0.5, 0.7], 3)",
        "L.CyclicLR(opt, 0.01, 0.5, 2, 3, mode='triangular2', base_momentum=[0.1, 0.2])",
        "L.CyclicLR(opt, 0.01, 0.5, 2, mode='exp_range', gamma=0.9, cycle_momentum=False)",
        "L.CyclicLR(opt, 0.01, 0.5, 2, scale_fn=lambda n: 1 / (n + 1), scale_mode='iterations')",
    ],
    "OneCycleLR": [
        "L.OneCycleLR(opt, [0.5, 0.7], 12)",
        "L.OneCycleLR(opt, 0.5, epochs=3, steps_per_epoch=5, three_phase=True, div_factor=5)",
        "L.OneCycleLR(opt, 1, 14, pct_start=0.5, anneal_strategy='linear', cycle_momentum=False)",
    ],
    "SequentialLR": [
        "L.SequentialLR(opt, [L.LinearLR(opt), L.StepLR(opt, 2)], [0])",
        "L.SequentialLR(opt, [L.LinearLR(opt, 0.1), L.CosineAnnealingLR(opt, 6)], [5])",
        "L.SequentialLR(opt, [L.ExponentialLR(opt, 0.5), L.ConstantLR(opt, 0.5, 2), "
        "L.LambdaLR(opt, lambda e: e + 2), L.CosineAnnealingWarmRestarts(opt, 2)], [2, 5, 8])",
    ],
    "ChainedScheduler": [
        "L.ChainedScheduler([L.ConstantLR(opt), L.ExponentialLR(opt, 0.9)])",
        "L.ChainedScheduler([L.StepLR(opt, 2), L.CosineAnnealingLR(opt, 5)], opt)",
    ],
}


def _follows(make, step="schedule.step()", optimizer="SGD"):
    """The rates as printed, so that even their last digits must agree."""
    return f"""{_TWO_GROUPS % optimizer}
schedule = {make}
seen = []
for epoch in range(12):
    seen.append(repr([float(lr) for lr in schedule.get_last_lr()]))
    seen += [(float(g["lr"]), g.get("betas") or float(g["momentum"])) for g in opt.param_groups]
    opt.step()
    {step}
seen
"""


def _fails(error, *makes):
    return [Raises(error, _TWO_GROUPS % "SGD" + make) for make in makes]


def _resumed(make):
    """By `last_epoch`, with no state_dict."""
    return _follows(f"(L.StepLR(opt, 1), {make[:-1]}, last_epoch=2))[1]")


_LOSSES = "schedule.step([5, 4, 4, 3.9999, 4, 6, 2, 3, 3, 3, 3, 3][epoch])"
_JUMPS = "Step MultiStep Exponential Constant Linear Polynomial Lambda CosineAnnealing"

_MORE = {
    "LRScheduler": [
        _follows(
            "type('Own', (L._LRScheduler,), {'get_lr': lambda self: "
            "[lr / self._step_count + self.last_epoch for lr in self.base_lrs]})(opt)"
        ),
        *_fails(NotImplementedError, "L.LRScheduler(opt)"),
        *_fails(TypeError, "L.LRScheduler(groups)"),
        *_fails(KeyError, "L.StepLR(opt, 1, last_epoch=3)"),
    ],
    "ConstantLR": _fails(ValueError, "L.ConstantLR(opt, 2)"),
    "LinearLR": _fails(ValueError, "L.LinearLR(opt, 0)", "L.LinearLR(opt, end_factor=2)"),
    "LambdaLR": _fails(ValueError, "L.LambdaLR(opt, [abs])"),
    "MultiplicativeLR": _fails(TypeError, "L.MultiplicativeLR(opt, 0.9)"),
    "CosineAnnealingWarmRestarts": [
        _follows("L.CosineAnnealingWarmRestarts(opt, 2)", "schedule.step(epoch * 0.75)"),
        _follows("L.CosineAnnealingWarmRestarts(opt, 2, 3)", "schedule.step(epoch * 1.25)"),
        *_fails(ValueError, "L.CosineAnnealingWarmRestarts(opt, 0)"),
    ],
    "CyclicLR": [
        _follows("L.CyclicLR(opt, 0.01, 0.5, 3)", optimizer="Adam"),
        *_fails(ValueError, "L.CyclicLR(opt, 0.1, 1, mode='x')", "L.CyclicLR(opt, [0.1], 1)"),
    ],
    "OneCycleLR": [
        _follows("L.OneCycleLR(opt, 0.5, 20)", optimizer="AdamW"),
        Raises(ValueError, _follows("L.OneCycleLR(opt, 0.5, 11)")),
        Raises(ValueError, _follows("L.OneCycleLR(opt, 0.5, 20)", optimizer="Adagrad")),
        *_fails(ValueError, "L.OneCycleLR(opt, 1)", "L.OneCycleLR(opt, 1, 9, pct_start=2.0)"),
    ],
    "ReduceLROnPlateau": [
        _follows("L.ReduceLROnPlateau(opt, patience=1)", _LOSSES),
        _follows("L.ReduceLROnPlateau(opt, 'max', 0.5, 0, cooldown=2, min_lr=[0.03, 0])", _LOSSES),
        _follows("L.ReduceLROnPlateau(opt, 'min', 0.5, 1, 1.5, 'abs', eps=0.03)", _LOSSES),
        *_fails(ValueError, "L.ReduceLROnPlateau(opt, factor=1)", "L.ReduceLROnPlateau(opt, 'x')"),
        *_fails(TypeError, "L.ReduceLROnPlateau(opt).step()"),
    ],
    "SequentialLR": _fails(
        ValueError,
        "L.SequentialLR(opt, [L.StepLR(opt, 1)], [3])",
        "L.SequentialLR(opt, [L.ReduceLROnPlateau(opt)], [])",
    ),
    "ChainedScheduler": _fails(ValueError, "L.ChainedScheduler([])"),
}

for _name in SCHEDULES | _MORE:
    _makes = SCHEDULES.get(_name, [])
    _snippets = [_follows(make) for make in _makes] + _MORE.get(_name, [])
    if _name.removesuffix("LR") in _JUMPS.split():
        _snippets += [_follows(_makes[0], "schedule.step(2 * epoch)"), _resumed(_makes[0])]
    TABLE[f"optim.lr_scheduler.{_name}"] = _snippets
