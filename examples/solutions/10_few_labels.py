"""Solutions to ../10_few_labels/exercises.py."""

import numpy as np


def graph_penalty_backward(grad, f, edges):
    laplacian = np.diag(edges.sum(1)) - edges
    return grad * 2 * laplacian @ f


def lloyd_step(points, centres):
    nearest = ((points[:, None] - centres) ** 2).sum(2).argmin(1)
    return np.array([points[nearest == k].mean(0) for k in range(len(centres))])


def responsibilities(x, means, shares):
    joint = shares * np.exp(-((x - means) ** 2) / 2)
    return joint / joint.sum()
