import errno
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.training.helpers import classifier, weights
from tinygrad_edu import nn, optim
from tinygrad_edu.utils.data import DataLoader, TensorDataset

IRIS = tg.datasets.iris()
FORMAT_1 = Path(__file__).with_name("checkpoint_format_1.safetensors")


def trainer(stop_after=None, **options):
    def stop(history):
        if history.epochs == stop_after:
            raise KeyboardInterrupt

    options = {"max_epochs": 60, "patience": 3, "lr": 0.1} | options
    options = {"dropout": 0.2, "metrics": [tg.metrics.accuracy]} | options
    made = classifier(on_epoch_end=stop, **options)
    made.scheduler = optim.lr_scheduler.StepLR(made.optimizer, 4, 0.8)
    return made


def loader():
    own = tg.Generator().manual_seed(3)
    return (DataLoader(TensorDataset(*map(tg.tensor, IRIS)), 32, shuffle=True, generator=own),)


@pytest.mark.parametrize("data", [lambda: IRIS, loader])
def test_a_run_stopped_at_any_epoch_ends_with_the_bits_of_an_unbroken_one(tmp_path, data):
    unbroken = trainer()
    expected = unbroken.fit(*data())
    assert "patience" in expected.stop_reason
    for stop_after in (1, expected.epochs - 1, expected.epochs):
        path = tmp_path / f"after {stop_after}.safetensors"
        assert trainer(stop_after, checkpoint=path).fit(*data(), resume=True).interrupted
        resumed = trainer(checkpoint=path)
        assert vars(resumed.fit(*data(), resume=True)) == vars(expected)
        assert np.array_equal(weights(resumed.model), weights(unbroken.model))


def test_a_checkpoint_is_neither_overwritten_nor_used_by_another_run(tmp_path):
    path = tmp_path / "run.safetensors"
    trainer(2, checkpoint=path).fit(*IRIS)
    before = path.read_bytes()
    with pytest.raises(FileExistsError, match="resume=True"):
        trainer(checkpoint=path).fit(*IRIS)
    with pytest.raises(ValueError, match="differed in: data"):
        trainer(checkpoint=path).fit(IRIS[0] * 2, IRIS[1], resume=True)
    with pytest.raises(ValueError, match="differed in: batch_size, model"):
        trainer(checkpoint=path, batch_size=8, hidden=[9]).fit(*IRIS, resume=True)
    with pytest.raises(ValueError, match="differed in: loss"):
        trainer(checkpoint=path, loss=nn.NLLLoss()).fit(*IRIS, resume=True)
    with pytest.raises(ValueError, match="differed in: loss options"):
        smoothed = tg.nn.CrossEntropyLoss(label_smoothing=0.1)
        trainer(checkpoint=path, loss=smoothed).fit(*IRIS, resume=True)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"lr": 0.01}, "the optimizer's lr"),
        ({"dropout": 0.5}, "layers"),
        ({"metrics": []}, "metrics"),
    ],
)
def test_a_changed_setting_is_not_passed_over(tmp_path, change, named):
    trainer(1, checkpoint=tmp_path / "run").fit(*IRIS)
    with pytest.raises(ValueError, match=f"differed in: {named}"):
        trainer(checkpoint=tmp_path / "run", **change).fit(*IRIS, resume=True)


def test_a_place_that_cannot_be_written_is_refused_before_training(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # real permissions do not bind root
    causes = {"is a folder": ".", "folder does not exist": "a/b", "folder is read-only": "b"}
    for cause, name in causes.items():
        refused = trainer(checkpoint=tmp_path / name)
        with pytest.raises(OSError, match=cause):
            refused.fit(*IRIS)
        assert refused.history is None


def test_a_run_goes_on_after_the_disk_was_full(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space")

    path = tmp_path / "训练 1.safetensors"
    trainer(2, checkpoint=path).fit(*IRIS)
    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space\. The old file"):
        patch.setattr(os, "fsync", full)
        trainer(checkpoint=path).fit(*IRIS, resume=True)
    assert vars(trainer(checkpoint=path).fit(*IRIS, resume=True)) == vars(trainer().fit(*IRIS))


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    path = shutil.copy(FORMAT_1, tmp_path)
    history = trainer(checkpoint=path, max_epochs=4, lr=99).fit(*IRIS, resume=True)
    assert history.train_loss == pytest.approx(trainer(max_epochs=4).fit(*IRIS).train_loss, 1e-3)
