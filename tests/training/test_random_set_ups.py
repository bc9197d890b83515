"""Random set-ups equal the same loop written by hand, and a resumed run equals an unbroken one.

SET_UPS=500 tries more of them.
"""

import os
import random

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.training.helpers import weights
from tinygrad_edu import nn, optim
from tinygrad_edu.core.values.generator import current_generator, using_generator
from tinygrad_edu.nn import functional as F
from tinygrad_edu.optim import lr_scheduler as lrs
from tinygrad_edu.utils.data import DataLoader, TensorDataset

EPOCHS, ROWS = 4, 26
_rng = np.random.default_rng(0)
X = _rng.normal(size=(ROWS, 3)).astype(np.float32)
LABELS, VALUES = _rng.permutation(ROWS) % 3, X[:, :1] - X[:, 1:2]
IS_FIRST = (LABELS == 0).astype(np.float32)[:, None]


class Uncertain(nn.Module):
    def __init__(self):
        super().__init__()
        self.log_variance, self.share = nn.Parameter(tg.zeros(())), 1.0

    def forward(self, out, y):
        return F.mse_loss(out, y) / self.log_variance.exp() + self.share * self.log_variance


# (outputs, a function that makes the loss, y as the user has it, y as the loss takes it, the task)
TASKS = [
    (3, nn.CrossEntropyLoss, np.array(list("abc"))[LABELS], LABELS, None),
    (
        3,
        lambda: nn.CrossEntropyLoss(tg.tensor([1.0, 2, 3]), label_smoothing=0.1),
        LABELS + 5,
        LABELS,
        None,
    ),
    (3, lambda: lambda out, y: F.cross_entropy(out, y), LABELS, LABELS, None),
    (3, lambda: lambda out, y: F.cross_entropy(out, y), LABELS + 1, LABELS, "classification"),
    (
        3,
        lambda: lambda out, y: (out - y[:, None]).abs().mean(),
        LABELS + 1,
        LABELS + np.float32(1),
        None,
    ),
    (1, nn.BCEWithLogitsLoss, LABELS == 0, IS_FIRST, None),
    (1, lambda: nn.MSELoss(reduction="sum"), VALUES[:, 0], VALUES, None),
    (1, nn.HuberLoss, VALUES, VALUES, "regression"),
    (1, Uncertain, VALUES[:, 0], VALUES, None),
]
OPTIMIZERS = [
    lambda groups: optim.SGD(groups, lr=0.01, momentum=0.8),
    lambda groups: optim.Adam(groups, lr=0.01),
    lambda groups: optim.AdamW(groups, lr=0.01, amsgrad=True),
    lambda groups: optim.RMSprop(groups, lr=0.01, momentum=0.5),
]
SCHEDULERS = [
    lambda o: None,
    lambda o: lrs.StepLR(o, 2, 0.5),
    lambda o: lrs.LambdaLR(o, lambda epoch: 1 / (epoch + 1)),
    lambda o: lrs.SequentialLR(o, [lrs.LinearLR(o), lrs.CosineAnnealingLR(o, 3)], [2]),
    lambda o: lrs.ReduceLROnPlateau(o, patience=0, threshold=0.2),
    lambda o: lrs.OneCycleLR(o, 0.02, total_steps=EPOCHS * ROWS),
    lambda o: lrs.CyclicLR(o, 0.001, 0.02, 3),
]


class Net(nn.Module):
    def __init__(self, outputs, has_norm, has_side):
        super().__init__()
        self.first, self.last = nn.Linear(3, 5), nn.Linear(5, outputs)
        self.norm, self.drop = nn.BatchNorm1d(5) if has_norm else nn.Identity(), nn.Dropout(0.2)
        self.has_side = has_side

    def forward(self, x, extra=None):
        hidden = self.drop(self.norm(self.first(x if extra is None else x + extra)).tanh())
        return (self.last(hidden), hidden) if self.has_side else self.last(hidden)


class WithSide(nn.Module):
    def __init__(self, loss):
        super().__init__()
        self.main = loss

    def forward(self, outputs, y):
        return self.main(outputs[0], y) + 0.1 * outputs[1].square().mean()


class SetUp:
    def __init__(self, seed):
        pick = random.Random(seed).choice
        tg.manual_seed(seed)
        outputs, make_loss, self.y, self.targets, task = pick(TASKS)
        has_side = (outputs == 1 and self.y.dtype != bool) and pick([False, False, True])
        self.model = Net(outputs, pick([False, True]), has_side)
        self.loss = WithSide(make_loss()) if has_side else make_loss()
        groups = pick(
            [optim.decay_groups(self.model, 0.1), [{"params": list(self.model.parameters())}]]
        )
        if own := list(getattr(self.loss, "parameters", list)()):
            groups.append({"params": own, "lr": 0.03})
        self.optimizer = pick(OPTIMIZERS)(groups)
        self.scheduler = pick(SCHEDULERS)(self.optimizer)
        self.inputs = pick([(X,), (X,), (X, X[::-1].copy())])
        self.source = pick(["arrays", "loader", "loader with a generator"])
        self.meddles, self.is_validated = pick([False, True]), pick([False, True])
        self.options = {
            "task": task,
            "batch_size": pick([4, 8, ROWS]),
            "shuffle": pick([False, True]),
            "l2": pick([0, 0.01]),
            "clip_grad_norm": pick([None, 0.3]),
            "seed": seed,
        }
        self.stop_after = pick(range(1, EPOCHS))

    def meddle(self, epochs):
        if self.meddles:
            self.optimizer.param_groups[0]["weight_decay"] += 0.01
            self.model.drop.p += 0.05
            self.model.first.requires_grad_(epochs % 2 == 0)

    def loader(self, y):
        own = tg.Generator().manual_seed(1) if "generator" in self.source else None
        rows = list(zip(*self.inputs, y.tolist() if y.dtype.kind == "U" else y, strict=True))
        return DataLoader(rows, self.options["batch_size"], self.options["shuffle"], generator=own)

    def fit(self, checkpoint=None, stop_after=None):
        def callback(history):
            self.meddle(history.epochs)
            if history.epochs == stop_after:
                raise KeyboardInterrupt

        options = {"max_epochs": EPOCHS, "validation_split": 0, "progress": False, **self.options}
        parts = {"scheduler": self.scheduler, "on_epoch_end": callback, "checkpoint": checkpoint}
        trainer = tg.Trainer(self.model, self.loss, self.optimizer, **options, **parts)
        table = (self.inputs if len(self.inputs) > 1 else X, self.y)
        data = table if self.source == "arrays" else (self.loader(self.y),)
        validation = table if self.is_validated else None
        history = trainer.fit(*data, validation_data=validation, resume=checkpoint is not None)
        return vars(history), weights(self.model).tolist()

    def batches(self, loader):
        if self.source != "arrays":
            return loader
        size, order = self.options["batch_size"], np.arange(ROWS)
        if self.options["shuffle"] and size < ROWS:
            order = current_generator().shuffled(ROWS)
        rows = TensorDataset(*map(tg.tensor, (*self.inputs, self.targets)))
        return [rows[order[start : start + size]] for start in range(0, ROWS, size)]

    def validation_loss(self):
        with tg.no_grad():
            output = self.model.eval()(*map(tg.tensor, self.inputs))
            return self.loss(output, tg.tensor(self.targets)).item() / self.rows_in_a_loss(ROWS)

    def rows_in_a_loss(self, rows):
        return rows if getattr(self.loss, "reduction", None) == "sum" else 1

    def by_hand(self):
        model, optimizer, scheduler, options = (
            self.model,
            self.optimizer,
            self.scheduler,
            self.options,
        )
        params = [param for group in optimizer.param_groups for param in group["params"]]
        each_batch = isinstance(scheduler, lrs.OneCycleLR | lrs.CyclicLR)
        best, losses = (self.validation_loss(), weights(model)), []
        loader = self.loader(self.targets)
        for epoch in range(EPOCHS):
            model.train()
            losses.append(0)
            for *inputs, y in self.batches(loader):
                optimizer.zero_grad()
                loss = self.loss(model(*inputs), y)
                losses[-1] += loss.item() / self.rows_in_a_loss(len(y)) * len(y) / ROWS
                for layer in (model.first, model.last) if options["l2"] else ():
                    loss = loss + options["l2"] * layer.weight.square().sum()
                loss.backward()
                if options["clip_grad_norm"]:
                    nn.utils.clip_grad_norm_(params, options["clip_grad_norm"])
                optimizer.step()
                if each_batch:
                    scheduler.step()
            score = self.validation_loss() if self.is_validated else losses[-1]
            if score < best[0] or not self.is_validated:
                best = score, weights(model)
            if isinstance(scheduler, lrs.ReduceLROnPlateau):
                scheduler.step(score)
            elif scheduler is not None and not each_batch:
                scheduler.step()
            self.meddle(epoch + 1)
        return losses, best[1]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SET_UPS", "40"))))
def test_a_random_set_up(seed, tmp_path):
    with tg.check_mistakes(False):  # so short a run need not learn
        history, final = SetUp(seed).fit()
        set_up = SetUp(seed)
        with using_generator(tg.Generator().manual_seed(seed)):
            losses, by_hand = set_up.by_hand()
        assert history["train_loss"] == pytest.approx(losses, rel=1e-4)
        assert final == pytest.approx(by_hand.tolist(), abs=1e-4)

        stopped = SetUp(seed)
        assert stopped.fit(tmp_path / "run", stopped.stop_after)[0]["interrupted"]
        resumed = stopped if seed % 2 else SetUp(seed)  # on the same objects, or in a new script
        assert resumed.fit(tmp_path / "run") == (history, final)
