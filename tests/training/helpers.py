import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim


def classifier(n_in=4, n_out=3, hidden=(8,), dropout=0.0, lr=0.02, loss=None, **options):
    tg.manual_seed(0)
    model = tg.models.MLP(n_in, hidden, n_out, dropout=dropout)
    adam = optim.Adam(model.parameters(), lr=lr)
    options = {"progress": False, "max_epochs": 15} | options
    return tg.Trainer(model, loss or nn.CrossEntropyLoss(), adam, **options)


def regressor(n_in=1, lr=0.1, loss=None, **options):
    tg.manual_seed(0)
    model = tg.models.LinearRegression(n_in)
    options = {"progress": False, "max_epochs": 15} | options
    return tg.Trainer(model, loss or nn.MSELoss(), optim.SGD(model.parameters(), lr=lr), **options)


def line(n=60, n_in=1, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, n_in))
    return X, X @ np.linspace(2, 0, n_in) + 1 + rng.normal(0, 0.3, n)


def weights(model):
    return np.concatenate([t.numpy().ravel() for t in model.state_dict().values()])
