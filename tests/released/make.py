"""Write the files beside this one. Run it with the release whose files they are: commit 7e858ce."""

import importlib
import inspect
import pickle
from pathlib import Path

import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F
from tinygrad_edu.sklearn import Classifier, Regressor
from tinygrad_edu.utils.data import DataLoader, TensorDataset

FOLDER = Path(__file__).parent
X, Y = tg.datasets.iris()
UNEVEN = np.r_[Y[:-6], 3, 3, 4, 4, 5, 5]  # rare classes, which are now split in another way
RUNS = ["plain", "loader", "compiled"]


def modules():
    """Each with an input."""
    tg.manual_seed(0)
    images = nn.Sequential(
        nn.Conv2d(1, 2, 2), nn.BatchNorm2d(2), nn.MaxPool2d(2), nn.Flatten(), nn.Dropout()
    )
    return {
        "images": (images.eval(), tg.randn(2, 1, 3, 3)),
        "lstm": (nn.LSTM(2, 2), tg.randn(3, 2)),
        "gru cell": (nn.GRUCell(2, 2), tg.randn(3, 2)),
        "block": (nn.TransformerEncoderLayer(2, 1, 2, activation=F.gelu).eval(), tg.randn(3, 2)),
        "mlp": (tg.models.MLP(2, [2], 2), tg.randn(3, 2)),
    }


def output_of(module, x):
    output = module(x)
    return (output[0] if isinstance(output, tuple) else output).detach().numpy()


def estimators():
    """Each with its targets."""
    return {
        "classifier": (Classifier(hidden=(3,), max_epochs=9, dropout=0.1), Y + 1),
        "logistic": (Classifier(hidden=(), l2=0.1), Y == 0),
        "regressor": (Regressor(hidden=(3,), activation=nn.ELU, max_epochs=9), X[:, 0]),
    }


def fit(run, epochs, path=None):
    tg.manual_seed(0)
    model = tg.models.MLP(4, [3], 6, dropout=0.1)
    adam = optim.AdamW(optim.decay_groups(model, 0.01), lr=0.05)
    schedule = optim.lr_scheduler.StepLR(adam, 2, 0.5)
    options = {"scheduler": schedule, "compile": run == "compiled", "progress": False}
    loss = nn.CrossEntropyLoss()
    trainer = tg.Trainer(model, loss, adam, max_epochs=epochs, checkpoint=path, **options)
    rows = TensorDataset(tg.tensor(X), tg.tensor(UNEVEN))
    data = (DataLoader(rows, 32, shuffle=True),) if run == "loader" else (X, UNEVEN)
    return trainer.fit(*data, resume=path is not None)


def names_that_a_pickle_can_hold():
    spaces = "nn nn.functional nn.init nn.utils nn.utils.rnn optim optim.lr_scheduler linalg models"
    spaces = [
        tg,
        tg.Tensor,
        *(importlib.import_module(f"tinygrad_edu.{s}") for s in spaces.split()),
    ]
    public = [getattr(s, name) for s in spaces for name in dir(s) if not name.startswith("_")]
    found = {}
    for value in public:
        is_named = inspect.isclass(value) or inspect.isfunction(value)
        if is_named and value.__module__.startswith("tinygrad_edu") and _pickles(value):
            found.setdefault(value.__module__, set()).add(value.__qualname__)
    return "".join(f"{module} {' '.join(sorted(found[module]))}\n" for module in sorted(found))


def _pickles(value):
    try:
        return pickle.loads(pickle.dumps(value)) is value
    except pickle.PicklingError:
        return False


if __name__ == "__main__":
    answers = {name: output_of(*pair) for name, pair in modules().items()}
    whole = {name: module for name, (module, _) in modules().items()}
    tg.save({name: module.state_dict() for name, module in whole.items()}, FOLDER / "states.pt")
    tg.save(whole, FOLDER / "modules.pt")
    fitted = {name: estimator.fit(X, y) for name, (estimator, y) in estimators().items()}
    (FOLDER / "estimators.pickle").write_bytes(pickle.dumps(fitted))
    answers |= {name: estimator.predict(X[::10]) for name, estimator in fitted.items()}
    for run in RUNS:
        (FOLDER / f"{run}.checkpoint").unlink(missing_ok=True)
        fit(run, 3, FOLDER / f"{run}.checkpoint")
        answers[run] = fit(run, 6).val_loss
    tg.save(answers, FOLDER / "answers.safetensors")
    (FOLDER / "names.txt").write_text(names_that_a_pickle_can_hold())
