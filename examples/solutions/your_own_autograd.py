"""A whole autograd engine: the solution to ../your_own_autograd.py."""

from functools import partial

import numpy as np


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


def topological_order(result):
    order, visited = [], set()

    def visit(value):
        if value not in visited:
            visited.add(value)
            for parent in value.parents:
                visit(parent)
            order.append(value)

    visit(result)
    return order


def backward(result):
    result.grad = np.ones_like(result.data)
    for value in reversed(topological_order(result)):
        if value.parents:
            for parent, contribution in contributions(value):
                parent.grad = parent.grad + unbroadcast(contribution, parent.data.shape)


def contributions(value):
    """Apply a value's rule, and pair each parent with what the rule sends to it."""
    sent = value.rule(value.grad, *[parent.data for parent in value.parents])
    return zip(value.parents, sent if len(value.parents) > 1 else [sent], strict=True)


def unbroadcast(grad, shape):
    grad = grad.sum(tuple(range(grad.ndim - len(shape))))
    return grad.sum(tuple(axis for axis, size in enumerate(shape) if size == 1), keepdims=True)


def add_backward(grad, a, b):
    return grad, grad


def multiply_backward(grad, a, b):
    return grad * b, grad * a


def matmul_backward(grad, a, b):
    return grad @ b.T, a.T @ grad


def relu_backward(grad, x):
    return grad * (x > 0)


def log_softmax(scores):
    shifted = scores - scores.max(1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(1, keepdims=True))


def cross_entropy(scores, labels):
    return -log_softmax(scores)[np.arange(len(labels)), labels].mean()


def cross_entropy_backward(grad, scores, labels):
    one_hot = np.eye(scores.shape[1])[labels]
    return grad * (np.exp(log_softmax(scores)) - one_hot) / len(labels)


def conv2d(images, kernels):
    patches = np.lib.stride_tricks.sliding_window_view(images, kernels.shape[2:], axis=(2, 3))
    return np.einsum("ncijhw,ochw->noij", patches, kernels)


def conv2d_backward(grad, images, kernels):
    grad_images, grad_kernels = np.zeros_like(images), np.zeros_like(kernels)
    height, width = kernels.shape[2:]
    for i, j in np.ndindex(grad.shape[2:]):
        patch = np.s_[:, :, i : i + height, j : j + width]
        grad_images[patch] += np.einsum("no,ochw->nchw", grad[:, :, i, j], kernels)
        grad_kernels += np.einsum("no,nchw->ochw", grad[:, :, i, j], images[patch])
    return grad_images, grad_kernels


class Optimizer:
    def __init__(self, parameters, rate):
        self.parameters, self.rate = parameters, rate

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = np.zeros_like(parameter.data)


class SGD(Optimizer):
    def step(self):
        for parameter in self.parameters:
            parameter.data -= self.rate * parameter.grad


class Adam(Optimizer):
    def __init__(self, parameters, rate):
        super().__init__(parameters, rate)
        self.t, self.m, self.v = 0, [0] * len(parameters), [0] * len(parameters)

    def step(self):
        self.t += 1
        for i, parameter in enumerate(self.parameters):
            self.m[i] = 0.9 * self.m[i] + 0.1 * parameter.grad
            self.v[i] = 0.999 * self.v[i] + 0.001 * parameter.grad**2
            m, v = self.m[i] / (1 - 0.9**self.t), self.v[i] / (1 - 0.999**self.t)
            parameter.data -= self.rate * m / (np.sqrt(v) + 1e-8)


def train(loss_of, optimizer, batches):
    for batch in batches:
        optimizer.zero_grad()
        loss_of(batch).backward()
        optimizer.step()
