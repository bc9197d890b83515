"""A 256-128-100 MLP on Fashion-MNIST, for which the data set's own table lists 88.3%.

    python benchmarks/fashion_mnist.py [folder]

The folder holds the four .gz files. The default is where Debian's dataset-fashion-mnist puts them.
"""

import sys
from pathlib import Path

import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.compat.vision.datasets.idx import read_idx

FOLDER = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/datasets/fashion-mnist")


def load(part):
    pixels = read_idx(FOLDER / f"{part}-images-idx3-ubyte.gz", 3).reshape(-1, 28 * 28)
    return pixels / np.float32(255), read_idx(FOLDER / f"{part}-labels-idx1-ubyte.gz", 1)


tg.manual_seed(0)
model = tg.models.MLP(28 * 28, [256, 128, 100], 10, dropout=0.1)
adam = optim.Adam(model.parameters(), lr=1e-3)
trainer = tg.Trainer(
    model,
    nn.CrossEntropyLoss(),
    adam,
    batch_size=128,
    max_epochs=20,
    validation_split=0.1,
    scheduler=optim.lr_scheduler.CosineAnnealingLR(adam, 20),
    metrics=[tg.metrics.accuracy],
    compile=False,
)
print(trainer.fit(*load("train")).stop_reason)
print(f"Test accuracy: {trainer.evaluate(*load('t10k'))['accuracy']:.2%}")
