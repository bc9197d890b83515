# %% [markdown]
# # How do I add an operation, and know that its gradient is right?
#
# An operation is a forward function and a backward one. We add softplus, log(1 + eˣ), a smooth ReLU
# whose derivative is sigmoid(x). We write its backward twice: once with the commonest slip.

# %%
import matplotlib.pyplot as plt

import tinygrad_edu as tg
from tinygrad_edu.autograd import Function, gradcheck

SEED = 0
tg.manual_seed(SEED)


class Softplus(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return tg.log1p(tg.exp(x))

    @staticmethod
    def backward(ctx, upstream):
        (x,) = ctx.saved_tensors
        return upstream * tg.sigmoid(x)


class CarelessSoftplus(Softplus):
    @staticmethod
    def backward(ctx, upstream):
        (x,) = ctx.saved_tensors
        return tg.sigmoid(x)  # the local derivative, without the chain rule


# %% [markdown]
# `gradcheck` nudges each input and compares the change in the output with what backward claims.
# The nudges are tiny, so it needs float64.

# %%
sample = tg.randn(3, dtype=tg.float64, requires_grad=True)
print("Softplus passes:", gradcheck(Softplus.apply, (sample,)))
try:
    gradcheck(CarelessSoftplus.apply, (sample,))
except RuntimeError as error:
    complaint = str(error)
    print("CarelessSoftplus fails:", complaint)

# %% [markdown]
# The new operation can be stepped through like any other. Here it is inside sin(softplus(x)).

# %%
x = tg.tensor(1.0, requires_grad=True)
h = Softplus.apply(x)
y = tg.sin(h)
print(tg.Backprop(y).finish())

xs = tg.linspace(-4, 6, 200, dtype=tg.float64, requires_grad=True)
(right,) = tg.autograd.grad(Softplus.apply(xs).sin().sum(), xs)
(wrong,) = tg.autograd.grad(CarelessSoftplus.apply(xs).sin().sum(), xs)
xs = xs.detach()
measured = (Softplus.apply(xs + 1e-6).sin() - Softplus.apply(xs - 1e-6).sin()) / 2e-6

fig, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
ax.plot(xs, right, color="#0072b2", label="Softplus.backward")
ax.plot(xs, wrong, "--", color="#d55e00", label="CarelessSoftplus.backward")
ax.plot(xs[::8], measured[::8], "k.", label="measured by nudging x")
ax.set(xlabel="x", ylabel="derivative of sin(softplus(x))")
ax.set_title("Without the upstream gradient, the derivative is wrong")
ax.legend()
plt.show()

# %% [markdown]
# Subclass `Function`, and run `gradcheck` before you train. The careless version raises no error of
# its own, and is even right when it is the last operation before a sum. Anywhere else it is wrong.
