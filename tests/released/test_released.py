"""What the released version saved still opens, and the import paths that it showed still work."""

import importlib
import inspect
import pickle
import pickletools
import shutil
from functools import reduce

import numpy as np
import pytest

import tinygrad_edu as tg
from tests.released.make import FOLDER, RUNS, X, estimators, fit, modules, output_of
from tinygrad_edu import nn

ANSWERS = tg.load(FOLDER / "answers.safetensors")


def test_state_dicts_and_pickled_modules_give_the_same_outputs_and_train():
    states, whole = (
        tg.load(FOLDER / "states.pt"),
        tg.load(FOLDER / "modules.pt", weights_only=False),
    )
    for name, (module, x) in modules().items():
        nn.init.zeros_(next(module.parameters()))
        module.load_state_dict(states[name])
        assert repr(whole[name]) == repr(module)
        for loaded in module, whole[name]:
            assert output_of(loaded, x) == pytest.approx(ANSWERS[name], abs=1e-5)
        output = whole[name](x)
        (output[0] if isinstance(output, tuple) else output).sum().backward()
        assert all(parameter.grad is not None for parameter in whole[name].parameters())


def test_pickled_estimators_predict_the_same_and_pickle_again_as_plain_data():
    for name, old in pickle.loads((FOLDER / "estimators.pickle").read_bytes()).items():
        data = pickle.dumps(old, 2)
        named = {arg for op, arg, _ in pickletools.genops(data) if op.name == "GLOBAL"}
        ours = {text.split()[1] for text in named if "tinygrad_edu" in text}
        assert ours - {"ELU"} == {type(old).__name__}  # ELU is a parameter that the user gave
        new = pickle.loads(data)
        assert repr(new.model_) == repr(old.model_) and vars(new.history_) == vars(old.history_)
        assert np.array_equal(new.predict(X), old.predict(X))
        assert new.predict(X[::10]) == pytest.approx(ANSWERS[name])
        assert new.get_params() == estimators()[name][0].get_params()


@pytest.mark.parametrize("run", RUNS)
def test_a_checkpoint_resumes_twice_to_the_numbers_of_the_release(tmp_path, run):
    path = shutil.copy(FOLDER / f"{run}.checkpoint", tmp_path)
    fit(run, 4, path)
    assert fit(run, 6, path).val_loss == pytest.approx(ANSWERS[run], rel=1e-4)


def test_every_name_that_a_pickle_can_hold_is_found():
    for line in (FOLDER / "names.txt").read_text().splitlines():
        path, *names = line.split()
        for name in names:
            found = reduce(getattr, name.split("."), importlib.import_module(path))
            assert found.__module__.startswith("tinygrad_edu")
            inspect.get_annotations(found)  # as `inspect.signature` and an editor's help do


@pytest.mark.parametrize(
    "path",
    [
        "core.primitive.primitive",
        "core.promotion.floating",
        "explain.drawing.draw",
        "explain.drawing.Drawing",
        "explain.stepper.Backprop",
        "explain.steps.StepEdge",
        "mistakes.diagnosis.diagnose",
        "cuda.is_available",
        "backends.mps.is_available",
    ],
)
def test_a_path_that_the_docs_showed_is_found(path):
    module, _, name = f"tinygrad_edu.{path}".rpartition(".")
    assert getattr(importlib.import_module(module), name).__name__ == name
