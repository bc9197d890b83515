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
    made = classifier(dropout=0.2, metrics=[tg.metrics.accuracy], on_epoch_end=stop, **options)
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


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    path = shutil.copy(FORMAT_1, tmp_path)
    history = trainer(checkpoint=path, max_epochs=4, lr=99).fit(*IRIS, resume=True)
    assert history.train_loss == pytest.approx(trainer(max_epochs=4).fit(*IRIS).train_loss, 1e-3)
