"""L-BFGS, which learns the curvature of the loss from how the gradient changes."""

from collections.abc import Callable
from typing import Any

from tinygrad_edu._tensor import Tensor
from tinygrad_edu.core.recording.grad_mode import enable_grad, no_grad
from tinygrad_edu.operations.arranging.joining import cat
from tinygrad_edu.operations.making.creation import zeros_like
from tinygrad_edu.optim.line_search import Probe, strong_wolfe
from tinygrad_edu.optim.optimizer import Optimizer, Params, State, require_not_negative


class LBFGS(Optimizer):
    """Newton's method, with the Hessian guessed from the last `history_size` moves.

    One `step` makes up to `max_iter` moves, so it needs a closure that computes the loss again.
    It suits small problems whose loss is not noisy: the whole data set, and no dropout.

    >>> w = tg.tensor([0.0, 0.0], requires_grad=True)
    >>> lbfgs = optim.LBFGS([w], line_search_fn="strong_wolfe")
    >>> def closure():
    ...     lbfgs.zero_grad()
    ...     loss = (w[0] - 1) ** 2 + 10 * (w[1] - 2) ** 2
    ...     loss.backward()
    ...     return loss
    >>> first_loss = lbfgs.step(closure)
    >>> [round(value, 3) for value in w.tolist()]
    [1.0, 2.0]
    """

    def __init__(
        self,
        params: Params,
        lr: float = 1,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-7,
        tolerance_change: float = 1e-9,
        history_size: int = 100,
        line_search_fn: str | None = None,
        *,
        maximize: bool = False,
    ) -> None:
        require_not_negative(lr=lr)
        settings = dict(
            lr=lr,
            max_iter=max_iter,
            max_eval=max_iter * 5 // 4 if max_eval is None else max_eval,
            tolerance_grad=tolerance_grad,
            tolerance_change=tolerance_change,
            history_size=history_size,
            line_search_fn=line_search_fn,
            maximize=maximize,
        )
        super().__init__(params, settings)
        if len(self.param_groups) != 1:
            raise ValueError("LBFGS moves all parameters as one vector, so it takes one group.")

    @no_grad()
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Make several moves, and return the loss from before the first."""
        settings, state = self.param_groups[0], self.state[self._all_params()[0]]
        if closure is None:
            raise TypeError(
                "LBFGS.step needs a closure: a function that calls zero_grad(), computes the "
                "loss, calls backward() and returns the loss."
            )
        if settings["line_search_fn"] not in (None, "strong_wolfe"):
            raise RuntimeError("line_search_fn must be 'strong_wolfe' or None.")
        if not state:
            state.update(func_evals=0, n_iter=0, old_dirs=[], old_stps=[], ro=[], H_diag=1)
        budget = state["func_evals"] + settings["max_eval"]

        sign = -1 if settings.get("maximize") else 1  # an older state_dict lacks this setting
        first_loss = None

        def evaluate() -> tuple[float, Tensor]:
            nonlocal first_loss
            state["func_evals"] += 1
            loss = enable_grad()(closure)()
            first_loss = loss if first_loss is None else first_loss
            return sign * float(loss), sign * self._flat_grad()

        loss, grad = evaluate()
        tolerance = settings["tolerance_change"]
        for moves_left in reversed(range(settings["max_iter"])):
            if _largest(grad) <= settings["tolerance_grad"]:
                break
            direction, t = self._plan(grad, state)
            start = Probe(0, loss, float(grad.dot(direction)), grad)
            if start.slope > -tolerance:
                break
            if settings["line_search_fn"]:
                found = self._search(evaluate, start, direction, t, budget - state["func_evals"])
                t, loss, grad = found.t, found.loss, found.grad
            self._move(t * direction)
            state["t"] = t
            if moves_left and not settings["line_search_fn"]:
                loss, grad = evaluate()
            has_stalled = _largest(t * direction) <= tolerance or abs(loss - start.loss) < tolerance
            if has_stalled or state["func_evals"] >= budget:
                break
        return first_loss

    def _plan(self, grad: Tensor, state: State) -> tuple[Tensor, float]:
        """The direction of the next move, and a first guess at its length."""
        settings = self.param_groups[0]
        t = float(settings["lr"])
        if state["n_iter"] == 0:
            t *= min(1.0, 1 / float(grad.abs().sum()))
        else:
            move, change = state["d"] * state["t"], grad - state["prev_flat_grad"]
            _remember(move, change, state, settings["history_size"])
        direction = _times_inverse_hessian(-grad, state)
        state.update(n_iter=state["n_iter"] + 1, d=direction, t=t, prev_flat_grad=grad)
        return direction, t

    def _search(
        self,
        evaluate: Callable[[], tuple[float, Tensor]],
        start: Probe,
        direction: Tensor,
        t: float,
        most_probes: int,
    ) -> Probe:
        origin = [(param, param.clone()) for param in self._all_params()]

        def probe(t: float) -> Probe:
            self._move(t * direction)
            loss, grad = evaluate()
            found = Probe(t, loss, float(grad.dot(direction)), grad)
            for param, value in origin:
                param.copy_(value)
            return found

        return strong_wolfe(probe, start, t, _largest(direction), most_probes)

    def _flat_grad(self) -> Tensor:
        grads = [zeros_like(p) if p.grad is None else p.grad for p in self._all_params()]
        return cat([grad.reshape(-1) for grad in grads])

    def _move(self, change: Tensor) -> None:
        params = self._all_params()
        for param, part in zip(params, change.split([p.numel() for p in params]), strict=True):
            param.add_(part.reshape(param.shape))


def _largest(vector: Tensor) -> float:
    return float(vector.abs().max())


def _remember(move: Tensor, change: Tensor, state: State, history_size: int) -> None:
    """Keep a move and the change of gradient that it made, if the loss curves upwards there."""
    curvature = change.dot(move)
    if curvature > 1e-10:
        for name, value in (("old_stps", move), ("old_dirs", change), ("ro", 1 / curvature)):
            state[name] = [*state[name], value][-history_size:]
        state["H_diag"] = curvature / change.dot(change)


def _times_inverse_hessian(vector: Tensor, state: State) -> Tensor:
    """The two-loop recursion, which never builds the matrix."""
    history: list[tuple[Tensor, Tensor, Tensor]]
    history = list(zip(state["old_stps"], state["old_dirs"], state["ro"], strict=True))
    weights: list[Tensor] = []
    for move, change, inverse_curvature in reversed(history):
        weights.append(move.dot(vector) * inverse_curvature)
        vector = vector - weights[-1] * change
    scale: Tensor = state["H_diag"]
    vector = vector * scale
    for move, change, inverse_curvature in history:
        vector = vector + (weights.pop() - change.dot(vector) * inverse_curvature) * move
    return vector
