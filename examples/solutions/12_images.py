"""Solutions to ../12_images/exercises.py."""

import numpy as np


def output_width(width, kernel, stride, padding):
    return (width + 2 * padding - kernel) // stride + 1


def max_pool_backward(grad, image):
    grad_image = np.zeros_like(image)
    for i, j in np.ndindex(grad.shape):
        row, column = divmod(image[2 * i : 2 * i + 2, 2 * j : 2 * j + 2].argmax(), 2)
        grad_image[2 * i + row, 2 * j + column] = grad[i, j]
    return grad_image


def batch_norm_backward(grad, x):
    std = np.sqrt(x.var(0) + 1e-5)
    out = (x - x.mean(0)) / std
    # The three terms are the paths from x to out: directly, through μ, and through σ².
    return (grad - grad.mean(0) - out * (grad * out).mean(0)) / std
