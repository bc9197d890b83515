"""Solutions to ../07_regularisation/exercises.py."""


def dropout_backward(grad, x, keep, p):
    return grad * keep / (1 - p)


def decay_factor(strength, rate):
    return 1 - 2 * rate * strength


def extra_error(w, sigma):
    return sigma**2 * (w**2).sum()
