"""`tinygrad-edu demo`: train a small network on Iris, and look inside one backward pass."""

from pathlib import Path

import matplotlib

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.explain.step.whiteboard import for_console


def run_demo(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    X, y = tg.datasets.iris()
    X_train, X_test, y_train, y_test = tg.datasets.train_test_split(X, y, 0.2, stratify=True)
    X_train, X_test = tg.datasets.standardize(X_train, X_test)

    print("Training a 4-4-3 network on Iris, with dropout, weight decay and early stopping.")
    tg.manual_seed(0)
    model = tg.models.MLP(4, [4], 3, dropout=0.1)
    sgd = optim.SGD(optim.decay_groups(model, 1e-3), lr=0.05, momentum=0.9)
    trainer = tg.Trainer(
        model, nn.CrossEntropyLoss(), sgd, patience=25, metrics=[tg.metrics.accuracy]
    )
    history = trainer.fit(X_train, y_train)
    print(history.stop_reason)

    predicted = trainer.predict(X_test)
    print(f"\nTest accuracy: {tg.metrics.accuracy(y_test, predicted):.1%} of {len(y_test)} flowers")
    print("\nConfusion matrix (a row for each true species, a column for each predicted one):")
    species = tg.datasets.IRIS_SPECIES
    counts = tg.metrics.confusion_matrix(y_test, predicted)
    for row in [["", *species], *([name, *counts[i]] for i, name in enumerate(species))]:
        print("".join(f"{cell:>12}" for cell in row))

    print("\nThe first steps of backprop, for the test flower that the network finds hardest:\n")
    hardest = int(trainer.predict_proba(X_test)[range(len(y_test)), y_test].argmin())
    x, label = tg.tensor(X_test[[hardest]]), tg.tensor(y_test[[hardest]])
    logits = model.eval()(x)
    loss = nn.functional.cross_entropy(logits, label)
    walk = tg.Backprop(loss, model, optimizer=sgd)
    for step in walk.steps[:3]:
        print(step)

    loss.backward()
    drawing = tg.draw(loss, model=model)
    matplotlib.use("agg")  # a file is wanted, and no window
    history.plot().savefig(folder / "curves.png", dpi=150)
    drawing.save(folder / "graph.png")
    drawing.save(folder / "graph.svg")
    walk.save(folder / "backprop.html")
    print(for_console(f"Wrote to {folder}:"))
    print("  curves.png      the learning curves")
    print("  graph.png/.svg  that flower's computation graph, with values and gradients")
    print("  backprop.html   open it in a browser, and step through the whole pass")
