# %% [markdown]
# # Build your own autograd
#
# In ten steps you write an engine that computes gradients, and train a convolutional network with
# it. It needs only NumPy. In each step, replace `raise NotImplementedError` with your own code, and
# run the check. If the check fails, it shows the smallest input that goes wrong.
#
# A `Value` holds an array, `data`, and its gradient, `grad`. If an operation made it, it also holds
# that operation's inputs, `parents`, and its `rule`. A rule is given the gradient of the result
# (the *upstream gradient*) and the inputs' arrays. It returns a *contribution* to the gradient of
# each input. Books call such a rule a *vector-Jacobian product*.
#
# This cell is complete. The functions that it names are the ones that you will write.

# %%
from functools import partial

import numpy as np

import tinygrad_edu as tg
from tinygrad_edu.exercises import check


class Value:
    """An array, its gradient, and the operation that made it."""

    def __init__(self, data, parents=(), rule=None):
        self.data = np.array(data, dtype=float)
        self.grad = np.zeros_like(self.data)
        self.parents, self.rule = parents, rule

    def __add__(self, other):
        return Value(self.data + other.data, (self, other), add_backward)

    def __mul__(self, other):
        return Value(self.data * other.data, (self, other), multiply_backward)

    def __matmul__(self, other):
        return Value(self.data @ other.data, (self, other), matmul_backward)

    def relu(self):
        return Value(np.maximum(self.data, 0), (self,), relu_backward)

    def reshape(self, *shape):
        return Value(self.data.reshape(shape), (self,), lambda grad, x: grad.reshape(x.shape))

    def conv2d(self, kernels):
        return Value(conv2d(self.data, kernels.data), (self, kernels), conv2d_backward)

    def cross_entropy(self, labels):
        rule = partial(cross_entropy_backward, labels=labels)
        return Value(cross_entropy(self.data, labels), (self,), rule)

    def backward(self):
        backward(self)


def contributions(value):
    """Apply a value's rule, and pair each parent with what the rule sends to it."""
    sent = value.rule(value.grad, *[parent.data for parent in value.parents])
    return zip(value.parents, sent if len(value.parents) > 1 else [sent], strict=True)


# %% [markdown]
# ## 1. A scalar with a backward
#
# A contribution is the upstream gradient times the *local derivative*. For c = a + b both local
# derivatives are 1. Write the rule for c = a · b. The first `backward`, below, goes back through
# one operation only.


# %%
def add_backward(grad, a, b):
    return grad, grad


def multiply_backward(grad, a, b):
    raise NotImplementedError


def backward(result):
    result.grad = np.ones_like(result.data)  # ∂result/∂result is 1
    for parent, contribution in contributions(result):
        parent.grad = contribution


check("scalar", Value)

# %% [markdown]
# ## 2. The order of the graph
#
# A value can pass its gradient back only when that gradient is complete. So we need a *topological
# order*: a list of `result` and of every value that it was made from, in which each value stands
# once, after all its `parents`. Hint: write a function that visits a value's parents by calling
# itself, and then appends the value.


# %%
def topological_order(result):
    raise NotImplementedError


check("topological_order", topological_order)

# %% [markdown]
# ## 3. The chain rule
#
# Write `backward` again, for a graph of any depth. Go through the topological order from its end to
# its start, and pass each value's gradient to its parents. A value with no parents has no rule.


# %%
def backward(result):  # noqa: F811
    raise NotImplementedError


check("chain_rule", Value)

# %% [markdown]
# ## 4. Shared values
#
# In `a + a`, a small change to `a` changes the result twice. Does your `backward` know that? If
# this check fails, change `backward` in step 3, and run that cell again.

# %%
check("shared_values", Value)

# %% [markdown]
# ## 5. Broadcasting
#
# When NumPy adds a bias of shape (3,) to a batch of shape (2, 3), it uses the bias twice. The rule
# then returns a contribution of shape (2, 3), which must be summed down to the shape of the bias.
# Sum over the leading axes that `shape` does not have, and over the axes where `shape` has a 1.
# Then make `backward` call `unbroadcast` on every contribution.


# %%
def unbroadcast(grad, shape):
    raise NotImplementedError


check("unbroadcast", unbroadcast)
check("broadcasting", Value)

# %% [markdown]
# ## 6. Matrix products, and ReLU
#
# `a` has the shape (n, k), `b` has (k, m), and `grad` has (n, m), as `a @ b` does. Return the
# gradients of `a` and of `b`. Each has the shape of its value, which tells you where the transposes
# go. ReLU is max(x, 0), and its rule returns a single array.


# %%
def matmul_backward(grad, a, b):
    raise NotImplementedError


def relu_backward(grad, x):
    raise NotImplementedError


check("matmul_backward", matmul_backward)
check("relu_backward", relu_backward)

# %% [markdown]
# ## 7. Softmax with cross-entropy
#
# `scores` has a row for each example and a column for each class. Softmax turns a row into
# probabilities, p = exp(scores) / Σ exp(scores). The loss is the mean, over the rows, of −log p of
# the class in `labels`. It must work for scores as large as 1000.
#
# For one row, the gradient of the scores is p, minus 1 at the true class.


# %%
def cross_entropy(scores, labels):
    raise NotImplementedError


def cross_entropy_backward(grad, scores, labels):
    raise NotImplementedError


check("cross_entropy", cross_entropy)
check("cross_entropy_backward", cross_entropy_backward)

# %% [markdown]
# ## 8. SGD and Adam
#
# `step` changes the `data` of each parameter, using its `grad`. SGD subtracts rate · grad. Adam
# keeps two running means for each parameter. Both start at 0, and t counts the steps from 1:
#
#     m = 0.9 · m + 0.1 · grad
#     v = 0.999 · v + 0.001 · grad²
#     data = data − rate · (m / (1 − 0.9ᵗ)) / (√(v / (1 − 0.999ᵗ)) + 1e-8)


# %%
class Optimizer:
    def __init__(self, parameters, rate):
        self.parameters, self.rate = parameters, rate

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = np.zeros_like(parameter.data)


class SGD(Optimizer):
    def step(self):
        raise NotImplementedError


class Adam(Optimizer):
    def __init__(self, parameters, rate):
        super().__init__(parameters, rate)
        self.t, self.m, self.v = 0, [0] * len(parameters), [0] * len(parameters)

    def step(self):
        raise NotImplementedError


check("sgd", SGD)
check("adam", Adam)

# %% [markdown]
# ## 9. Convolution
#
# `images` has the axes (image, channel, row, column), and `kernels` has (kernel, channel, row,
# column). The result at [n, o, i, j] is the sum of kernel o times the patch of image n whose top
# left corner is (i, j). Return the gradients of `images` and of `kernels`. Hint: loop over i and j.
# Each patch is a small linear layer, and all the patches share its weights.


# %%
def conv2d(images, kernels):
    patches = np.lib.stride_tricks.sliding_window_view(images, kernels.shape[2:], axis=(2, 3))
    return np.einsum("ncijhw,ochw->noij", patches, kernels)


def conv2d_backward(grad, images, kernels):
    raise NotImplementedError


check("conv2d_backward", conv2d_backward)

# %% [markdown]
# ## 10. Train a network
#
# Write the training loop, with one step of the optimizer for each batch. `loss_of(batch)` runs the
# network and returns its loss.


# %%
def train(loss_of, optimizer, batches):
    raise NotImplementedError


check("training_loop", train)

# %% [markdown]
# Now your engine learns to read digits. tinygrad_edu supplies only the data.

# %%
SEED = 0
rng = np.random.default_rng(SEED)
X, y = tg.datasets.digits()
images, test_images, labels, test_labels = tg.datasets.train_test_split(
    X.reshape(-1, 1, 8, 8) / 16, y, seed=SEED
)
kernels, weights = Value(rng.normal(0, 0.5, (8, 1, 3, 3))), Value(rng.normal(0, 0.05, (288, 10)))
kernel_biases, biases = Value(np.zeros((8, 1, 1))), Value(np.zeros(10))


def network(images):
    features = (Value(images).conv2d(kernels) + kernel_biases).relu()
    return features.reshape(len(images), -1) @ weights + biases


adam = Adam([kernels, kernel_biases, weights, biases], rate=0.01)
batches = rng.integers(len(images), size=(200, 32))
train(lambda rows: network(images[rows]).cross_entropy(labels[rows]), adam, batches)

accuracy = np.mean(network(test_images).data.argmax(1) == test_labels)
print(f"your engine reads {accuracy:.0%} of the digits that it has never seen")

# %% [markdown]
# tinygrad_edu's own engine has the same parts: a value that remembers its parents, a rule for each
# operation, and a backward pass in topological order that unbroadcasts and adds up contributions.
# "A tour of the source", in the manual, shows you where they are.
