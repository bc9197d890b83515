"""A user's script gets real types and completion, also from the names that load on first use."""

import re
from pathlib import Path

import pytest

EXPECTED = {
    "tg.randn(2) @ tg.ones(2) + 1": "Tensor",
    "tg.zeros(2).relu().sum(0).grad": "Tensor | None",
    "tg.nn.Linear(1, 1).weight": "Parameter",
    "tg.nn.functional.relu(tg.ones(1))": "Tensor",
    "tg.nn.Linear(1, 1)(tg.ones(1))": "Tensor",
    "tg.draw(tg.ones(1))": "Drawing",
    "tg.Backprop(tg.ones(1)).next()": "Step | None",
    "tg.Trainer(model, tg.nn.MSELoss(), sgd, patience=3).fit([], []).val_loss": "list[float]",
    "tg.Backprop(tg.ones(1)).steps[0].edges[0].total": "Tensor",
    "tg.Backprop(tg.ones(1)).steps[0].upstream": "Tensor",
    "tg.optim.Adam(model.eval().parameters())": "Adam",
    "tg.metrics.accuracy([], [])": "float",
    "tg.experiments.loss_surface(model)": "LossSurface",
    "tg.diagnose(model, tg.ones(1))": "Report",
}
COMPLETIONS = {
    "tg.": {"randn", "tanh", "nn", "Trainer", "draw", "Backprop", "datasets"},
    "tg.nn.": {"Linear", "functional"},
    "tg.nn.functional.": {"cross_entropy"},
    "tg.optim.": {"Adam", "lr_scheduler"},
    "tg.nn.functional.softmax(tg.ones(1) * 2).sum().": {"backward", "grad", "view", "add_"},
    "tg.ones(1).logit().": {"backward"},  # jedi cannot see through a decorator's ParamSpec
    "tg.Trainer(": {"patience=", "max_epochs="},
    "tg.Trainer().": {"fit", "predict", "patience"},
    "tg.Trainer().fit().": {"val_loss", "plot"},
    "tg.draw().": {"save", "digraph"},
    "tg.draw(": {"flow=", "names="},
    "tg.Backprop().": {"next", "run_to"},
    "tg.Backprop().next().upstream.": {"item"},
}
ROOT = Path(__file__).parents[1]


def test_mypy_sees_real_types(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api", reason="needs pip install '.[lint]'")
    monkeypatch.chdir(ROOT)
    script = tmp_path / "script.py"
    start = "import tinygrad_edu as tg\nmodel = tg.models.MLP(1, [], 1)\n"
    start += "sgd = tg.optim.SGD(model.parameters())\n"
    script.write_text(start + "".join(f"reveal_type({code})\n" for code in EXPECTED))
    report, _, status = api.run([str(script)])
    found = [re.sub(r"\w+\.", "", text) for text in re.findall(r'type is "(.*)"', report)]
    assert (found, status) == (list(EXPECTED.values()), 0), report


@pytest.mark.parametrize("typed", COMPLETIONS)
def test_an_editor_completes(typed, tmp_path_factory, monkeypatch):
    jedi = pytest.importorskip("jedi", reason="needs pip install '.[browser]', for IPython's jedi")
    monkeypatch.setattr(jedi.settings, "cache_directory", tmp_path_factory.getbasetemp() / "jedi")
    script = jedi.Script(
        f"import tinygrad_edu as tg\n{typed}",
        project=jedi.Project(ROOT),
        environment=jedi.InterpreterEnvironment(),
    )
    assert COMPLETIONS[typed] <= {completion.name for completion in script.complete()}
