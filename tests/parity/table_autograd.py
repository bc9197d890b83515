"""Differentiation as functions, and operations of one's own."""

from tests.parity.table import Raises

_SET_UP = """
A, AF = torch.autograd, torch.autograd.functional
a, b = x(3), x(3)
leaf = torch.tensor([0.5, -1.5], dtype=torch.float64, requires_grad=True)
two = lambda p, q: ((p * q).sin(), p.exp().sum())
scalar = lambda p, q: (p * p * q.sin()).sum()

def operation(forward, backward, **more):
    methods = dict(forward=forward, backward=backward, **more)
    return type("Own", (A.Function,), {k: staticmethod(f) for k, f in methods.items()}).apply

def cube_forward(ctx, p):
    ctx.save_for_backward(p)
    return p**3

def cube_backward(ctx, grad):
    return 3 * grad * ctx.saved_tensors[0] ** 2

cube = operation(cube_forward, cube_backward)
"""


def _gives(*sources):
    return [_SET_UP + source for source in sources]


def _fails(error, *sources):
    return [Raises(error, source) for source in _gives(*sources)]


_FUNCTION = _gives(
    "cube(a), cube(a).grad_fn.name(), cube(a.detach()), torch.no_grad()(cube)(a)",
    # Several results, one of them unused and one no tensor.
    """
seen = []
def backward(ctx, first, second, third):
    seen.append((first.clone(), second.clone(), third))
    return 2 * first + 3 * second
first, second, word = operation(lambda ctx, p: (2 * p, 3 * p, "word"), backward)(a)
A.grad(second.sum(), a, retain_graph=True), seen[0], first, second, word
""",
    # Inputs that are no tensors, or need no gradient.
    """
def forward(ctx, p, factor, q, nothing):
    ctx.factor, ctx.seen = factor, (ctx.needs_input_grad, torch.is_grad_enabled())
    ctx.save_for_backward(q, None)
    seen.append(ctx.seen)
    return p * factor * q
def backward(ctx, grad):
    assert ctx.saved_tensors[1] is None and not torch.is_grad_enabled()
    return grad * ctx.factor * ctx.saved_tensors[0], None, None, None
seen = []
operation(forward, backward)(a, 2.5, b.detach(), None), seen
""",
    # setup_context, a default argument, a saved result, and a second derivative through it.
    """
def setup_context(ctx, inputs, output):
    ctx.rate = inputs[1]
    ctx.save_for_backward(output)
exp = operation(
    lambda p, rate=2: (rate * p).exp(),
    lambda ctx, grad: (grad * ctx.rate * ctx.saved_tensors[0], None),
    setup_context=setup_context,
)
A.grad(exp(a).sum(), a, create_graph=True), exp(b, 0.5)
""",
    "A.grad(cube(a).square().sum(), a, create_graph=True)",
    """
def forward(ctx, p):
    signs = p.sign()
    ctx.mark_non_differentiable(signs)
    ctx.save_for_backward(signs)
    return p.abs(), signs, p.argmax()
operation(forward, lambda ctx, grad, zeros, more: grad * ctx.saved_tensors[0] + zeros + more)(a)
""",
    """
def forward(ctx, p):
    ctx.set_materialize_grads(False)
    return p + 1, p + 2
operation(forward, lambda ctx, first, second: first * (3 if second is None else 1))(a)[0]
""",
    """
def forward(ctx, p):
    ctx.mark_dirty(p)
    return p.mul_(2)
double_ = operation(forward, lambda ctx, grad: 5 * grad)
double_(a) is a, a, double_(b[1:]), b
""",
    """
def forward(ctx, p):
    ctx.mark_dirty(p.exp_())
    ctx.save_for_backward(p)
    return p
exp_ = operation(forward, lambda ctx, grad: grad * ctx.saved_tensors[0])
A.grad(exp_(a * b).sum(), a, create_graph=True)
""",
    """
def forward(ctx, p):
    ctx.mark_non_differentiable(p)
    return p * 2, p
operation(forward, lambda ctx, grad, _: grad * 2)(a)
""",
    # Gradient reversal and the straight-through estimator.
    "operation(lambda ctx, p: p.view_as(p), lambda ctx, grad: -grad)(a)",
    "operation(lambda ctx, p: p, lambda ctx, grad: grad * 2)(a) + a",
    "operation(lambda ctx, p: (p > 0).float(), lambda ctx, grad: grad.clamp(-0.5, 0.5))(a)",
    # None as a gradient, spare Nones, and a gradient to be summed or cast.
    "operation(lambda ctx, p, q: p + q, lambda ctx, grad: (None, grad, None))(a, b)",
    "operation(lambda ctx, p, q: p + q, lambda ctx, grad: (grad, grad.double()))(x(2, 3), b)",
    "operation(lambda ctx, p: torch.from_numpy(p.detach().numpy() * 2), lambda ctx, g: g * 2)(a)",
    "operation(cube_forward, A.function.once_differentiable(cube_backward))(a)",
) + _fails(
    RuntimeError,
    "operation(lambda ctx, p, q: p + q, lambda ctx, grad: grad)(a, b)",
    "operation(lambda ctx, p: p + 1, lambda ctx, grad: (grad, grad))(a)",
    "operation(lambda ctx, p: p + 1, lambda ctx, grad: grad[:2])(a)",
    "operation(lambda ctx, p: p + 1, lambda ctx, grad: grad.sum())(a)",
    "operation(lambda ctx, p, n: p + n, lambda ctx, grad: (grad, grad))(a, 1)",
    "y = cube(a); a.add_(1); y",
    "y = cube(a).sum(); A.grad(y, a); A.grad(y, a)",
    "operation(lambda ctx, p: (ctx.mark_dirty(p), p.mul_(2))[1], lambda ctx, grad: grad)(leaf)",
    "operation(lambda ctx, p: (ctx.mark_dirty(p), p.mul_(2) + 1)[1], lambda ctx, grad: grad)(a)",
    "once = operation(cube_forward, A.function.once_differentiable(cube_backward))\n"
    "A.grad(once(a).square().sum(), a, create_graph=True)",
    "type('Own', (A.Function,), {})()(a)",
)

_NAN = "(torch.zeros(1, requires_grad=True).sqrt() * 0).backward()"
_WRONG = "operation(cube_forward, lambda ctx, grad: -cube_backward(ctx, grad))"
_FIRST_ORDER_ONLY = (
    "operation(cube_forward, lambda ctx, grad: 3 * grad * ctx.saved_tensors[0].detach() ** 2)"
)

_TABLE = {
    "Function": [
        *_FUNCTION,
        *_fails(TypeError, "operation(lambda ctx, p: ctx.save_for_backward(2) or p + 1, None)(a)"),
        *_fails(NotImplementedError, "type('Own', (A.Function,), {}).apply(a)"),
    ],
    "gradcheck": [
        *_gives("A.gradcheck(cube, leaf)", "A.gradcheck(lambda p, n: (p * n, p.sum()), (leaf, 2))"),
        *_gives(f"A.gradcheck({_WRONG}, (leaf,), eps=1e-5, atol=1e-4, raise_exception=False)"),
        *_fails(RuntimeError, f"A.gradcheck({_WRONG}, leaf)"),
        *_fails(ValueError, "A.gradcheck(cube, leaf.detach())"),
    ],
    "gradgradcheck": [
        *_gives("A.gradgradcheck(cube, leaf)", "A.gradgradcheck(cube, leaf, leaf.detach() + 1)"),
        *_gives(f"A.gradgradcheck({_FIRST_ORDER_ONLY}, leaf, raise_exception=False)"),
    ],
    "Variable": [
        *_gives("A.Variable(a), A.Variable(a, requires_grad=True), isinstance(a, A.Variable)"),
        *_gives("A.Variable(a, volatile=True)"),
        *_fails(TypeError, "A.Variable([1.0])"),
    ],
    "backward": [
        *_gives(
            "A.backward([a.sum(), a * b], [None, torch.ones(3)])",
            "A.backward(a * b, grad_variables=torch.ones(3), inputs=[b]); b.grad",
        ),
        *_fails(RuntimeError, "A.backward(a)", "A.backward([a, b], [a])"),
    ],
    "grad": [
        *_gives(
            "A.grad(scalar(a, b), [a, b], create_graph=True)",
            "A.grad(outputs=[a * b, a], inputs=a, grad_outputs=[b.detach(), b.detach()])",
            "A.grad(a.sum(), [a, b], allow_unused=True)",
            "A.grad(a.sum(), b, materialize_grads=True)",
        ),
        *_fails(RuntimeError, "A.grad(a.sum(), b)", "A.grad(a, a)", "A.grad(a.sum(), a.detach())"),
        *_fails(ValueError, "A.grad(a.sum(), b, allow_unused=False, materialize_grads=True)"),
    ],
    "no_grad": _gives("with A.no_grad():\n    y = a * 2\ny"),
    "enable_grad": _gives("with A.no_grad(), A.enable_grad():\n    y = a * 2\ny"),
    "inference_mode": _gives("with A.inference_mode():\n    y = a * 2\ny"),
    "set_grad_enabled": _gives("with A.set_grad_enabled(False):\n    y = a * 2\ny"),
    "detect_anomaly": [
        *_gives(f"with A.detect_anomaly():\n    a.sum().backward()\n{_NAN}"),
        *_gives(f"with A.detect_anomaly(check_nan=False):\n    {_NAN}\nNone"),
        *_fails(RuntimeError, f"with A.detect_anomaly():\n    {_NAN}\nNone"),
        *_fails(RuntimeError, "with A.detect_anomaly():\n    A.grad(a.sqrt().sum(), a)\nNone"),
    ],
    "set_detect_anomaly": [
        *_gives(f"A.set_detect_anomaly(True); A.set_detect_anomaly(False); {_NAN}"),
        *_fails(RuntimeError, f"with A.set_detect_anomaly(True):\n    {_NAN}\nNone"),
    ],
    "functional.jacobian": [
        *_gives(
            "AF.jacobian(lambda p: p.softmax(1), x(2, 3)), AF.jacobian(torch.sum, a.detach())",
            "AF.jacobian(two, (a, b)), AF.jacobian(two, (a, a), vectorize=True)",
            "AF.jacobian(lambda p, q: two(p + q, q), (a, b), create_graph=True)",
            "torch.no_grad()(AF.jacobian)(lambda p: (p * 2, torch.ones(2)), a)",
        ),
        *_fails(RuntimeError, "AF.jacobian(two, (a, b), strict=True)"),
        *_fails(TypeError, "AF.jacobian(two, [a, b])", "AF.jacobian(lambda p: 1.0, a)"),
    ],
    "functional.hessian": [
        *_gives(
            "AF.hessian(lambda p: p.logsumexp(0), a), AF.hessian(torch.sum, a)",
            "AF.hessian(scalar, (a, b)), AF.hessian(scalar, (a, b), create_graph=True)",
        ),
        *_fails(RuntimeError, "AF.hessian(torch.sin, a)", "AF.hessian(torch.sum, a, strict=True)"),
    ],
    "functional.vjp": [
        *_gives("AF.vjp(two, (a, b), (x(3), x())), AF.vjp(scalar, (a, b))"),
        *_gives("AF.vjp(torch.sin, a, b, create_graph=True)"),
        *_fails(RuntimeError, "AF.vjp(torch.sin, a)", "AF.vjp(torch.sin, a, x(2))"),
    ],
    "functional.jvp": [
        *_gives("AF.jvp(two, (a, b), (x(3), x(3))), AF.jvp(torch.sin, x(1))"),
        *_gives("AF.jvp(lambda p: p.softmax(0), a, b, create_graph=True)"),
        *_fails(RuntimeError, "AF.jvp(torch.sum, a)"),
    ],
    "functional.hvp": _gives(
        "AF.hvp(scalar, (a, b), (x(3), x(3)))", "AF.hvp(torch.prod, a, b, create_graph=True)"
    ),
    "functional.vhp": _gives("AF.vhp(scalar, (a, b), (x(3), x(3)))", "AF.vhp(torch.sum, a, b)"),
}

TABLE = {f"autograd.{name}": snippets for name, snippets in _TABLE.items()}
