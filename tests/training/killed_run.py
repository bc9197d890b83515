"""A checkpointing run for test_kills.py: `python killed_run.py CHECKPOINT plain|compiled`."""

import hashlib
import sys

import tinygrad_edu as tg
from tinygrad_edu import nn, optim

EPOCHS = 40


def train(checkpoint, path, on_epoch_end=None):
    """Train to the end, and return a digest of the weights and the history."""
    tg.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 16), nn.BatchNorm1d(16), nn.Dropout(0.2), nn.Linear(16, 3))
    adam = optim.Adam(model.parameters(), lr=0.02)
    trainer = tg.Trainer(
        model,
        nn.CrossEntropyLoss(),
        adam,
        max_epochs=EPOCHS,
        patience=None,
        scheduler=optim.lr_scheduler.ReduceLROnPlateau(adam, factor=0.7, patience=1),
        checkpoint=checkpoint,
        on_epoch_end=on_epoch_end,
        progress=False,
        compile=path == "compiled",
    )
    history = trainer.fit(*tg.datasets.iris(), resume=checkpoint is not None)
    weights = b"".join(tensor.numpy().tobytes() for tensor in model.state_dict().values())
    return hashlib.sha256(weights + repr(vars(history)).encode()).hexdigest()


if __name__ == "__main__":
    train(*sys.argv[1:], lambda history: print(history.epochs, flush=True))
    sys.stdin.read()  # wait to be killed
