"""The Trainer and the estimators, beside JAX and scikit-learn."""

import functools
import os
import random
import tempfile
import warnings

import numpy as np

from cases.case import Case, mlp, sgd, small_models, task

EPOCHS = 20


def start(sizes, rows):
    import tinygrad_edu as tg

    tg.manual_seed(0)
    return tg, mlp(tg, sizes), *task(tg, sizes, rows)


def trainer_fit(sizes, batch, steps, epochs, compile):
    """A whole `fit` is timed, with its checks of the data and its tracing. The code is cached."""

    def work():
        model.load_state_dict(first_weights)
        options = {"validation_split": 0, "shuffle": False, "progress": False, "compile": compile}
        trainer = tg.Trainer(
            model, loss, sgd(tg, model), batch_size=batch, max_epochs=epochs, **options
        )
        return trainer.fit(x, y).train_loss[0]

    tg, model, x, y, loss = start(sizes, batch * steps)
    first_weights = {name: weight.clone() for name, weight in model.state_dict().items()}
    return work


def jax_scan(sizes, batch, steps, epochs):
    import jax
    import jax.numpy as jnp

    _, model, x, y, _ = start(sizes, batch * steps)
    first = [
        (jnp.array(layer.weight.detach().numpy().T), jnp.array(layer.bias.detach().numpy()))
        for layer in model[::2]
    ]
    batches = tuple(jnp.array(t.numpy()).reshape(steps, batch, *t.shape[1:]) for t in (x, y))

    def loss_of(layers, x, y):
        for number, (weight, bias) in enumerate(layers):
            x = (jax.nn.relu(x) if number else x) @ weight + bias
        if sizes[-1] == 1:
            return jnp.mean((x - y) ** 2)
        return -jnp.mean(jnp.take_along_axis(jax.nn.log_softmax(x), y[:, None], 1))

    def step(state, batch):
        layers, velocity = state
        loss, grads = jax.value_and_grad(loss_of)(layers, *batch)
        velocity = jax.tree.map(lambda v, g, w: 0.9 * v + g + 1e-4 * w, velocity, grads, layers)
        return (jax.tree.map(lambda w, v: w - 0.01 * v, layers, velocity), velocity), loss

    epoch = jax.jit(lambda state, batches: jax.lax.scan(step, state, batches))

    def work():
        state, means = (first, jax.tree.map(jnp.zeros_like, first)), []
        for _ in range(epochs):
            state, losses = epoch(state, batches)
            means.append(np.asarray(losses).mean())
        return means[0]

    return work


def torch_loop(sizes, batch, steps, epochs):
    import torch

    from cases.loops import stepper

    torch.manual_seed(0)
    model, (x, y, loss) = mlp(torch, sizes), task(torch, sizes, batch * steps)
    first_weights = {name: weight.clone() for name, weight in model.state_dict().items()}

    def work():
        model.load_state_dict(first_weights)
        step = stepper(model, loss, sgd(torch, model))
        batches = list(zip(x.split(batch), y.split(batch), strict=True))
        means = [np.mean([step(*pair).item() for pair in batches]) for _ in range(epochs)]
        return means[0]

    return work


def grid_search(is_ours):
    """20 settings × 5 folds, of 30 epochs each, with an empty cache of compiled code."""
    from sklearn.model_selection import GridSearchCV
    from sklearn.neural_network import MLPClassifier

    import tinygrad_edu as tg
    from tinygrad_edu.sklearn import Classifier

    X, y = tg.datasets.digits()
    rates, penalties = np.geomspace(1e-3, 1e-2, 5), np.geomspace(1e-6, 1e-3, 4)
    if is_ours:
        estimator = Classifier(
            (64,), batch_size=32, max_epochs=30, validation_split=0, patience=None, compile=True
        )
        grid = {"lr": rates, "l2": penalties}
    else:
        estimator = MLPClassifier(
            (64,), batch_size=32, max_iter=30, n_iter_no_change=30, random_state=0
        )
        grid = {"learning_rate_init": rates, "alpha": 64 * penalties}

    def work():
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # scikit-learn's, that 30 epochs are few
            os.environ["TINYGRAD_EDU_CACHE"] = folder
            search = GridSearchCV(estimator, grid, refit=False).fit(
                tg.datasets.standardize(X, X)[0].astype(float), y
            )
            del os.environ["TINYGRAD_EDU_CACHE"]
        return search.best_score_

    return work


def estimator_fit(is_ours):
    from sklearn.neural_network import MLPClassifier

    import tinygrad_edu as tg
    from tinygrad_edu.sklearn import Classifier

    X, y = tg.datasets.digits()
    ours = Classifier((64,), batch_size=32, max_epochs=20, validation_split=0, compile=False)
    estimator = (
        ours if is_ours else MLPClassifier((64,), batch_size=32, max_iter=20, random_state=0)
    )

    def work():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return estimator.fit(X.astype(float) / 16, y).score(X / 16, y)

    return work


def cases(seed):
    def fits(name, sizes, batch, steps, epochs, compile, other, **options):
        plan = sizes, batch, steps, epochs
        ours, theirs = (
            functools.partial(trainer_fit, *plan, compile),
            functools.partial(other, *plan),
        )
        return Case(
            name, ours, theirs, steps=steps * epochs, rounds=5, checked=1, pause=0.15, **options
        )

    def both(make):
        return functools.partial(make, True), functools.partial(make, False)

    for name, sizes in small_models(seed).items():
        yield fits(
            f"compiled fit {name}", sizes, 32, 1000, EPOCHS, True, jax_scan, peer="JAX", target=2
        )
    choose = random.Random(seed).randint
    drawn = [choose(600, 900), choose(200, 320), choose(80, 160), 10]
    for sizes in ([784, 256, 128, 10], drawn):
        name = f"compiled fit {'-'.join(map(str, sizes))}{'*' * (sizes is drawn)}, batch 64"
        yield fits(name, sizes, 64, 200, 8, True, jax_scan, peer="JAX", target=1.5)
    yield fits("plain fit 64-128-10", [64, 128, 10], 32, 50, 10, False, torch_loop)
    options = {"peer": "scikit-learn", "tolerance": 0.03}
    yield Case(
        "grid search of 100 fits", *both(grid_search), target=5, rounds=0, checked=1, **options
    )
    yield Case(
        "plain Classifier on the digits", *both(estimator_fit), rounds=3, checked=1, **options
    )
