"""A user's script gets real types, also from the names that load on first use."""

import re
from pathlib import Path

import pytest

EXPECTED = {
    "tg.randn(2) @ tg.ones(2) + 1": "Tensor",
    "tg.zeros(2).relu().sum(0).grad": "Tensor | None",
    "tg.nn.Linear(1, 1).weight": "Parameter",
    "tg.nn.functional.relu(tg.ones(1))": "Tensor",
    "tg.draw(tg.ones(1))": "Drawing",
    "tg.Backprop(tg.ones(1)).next()": "Step | None",
    "tg.Trainer(model, tg.nn.MSELoss(), sgd, patience=3).fit([], []).val_loss": "list[float]",
    "tg.metrics.accuracy([], [])": "float",
    "tg.experiments.loss_surface(model)": "LossSurface",
    "tg.diagnose(model, tg.ones(1))": "Report",
}


def test_mypy_sees_real_types(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api", reason="needs pip install '.[lint]'")
    monkeypatch.chdir(Path(__file__).parents[1])
    script = tmp_path / "script.py"
    start = "import tinygrad_edu as tg\nmodel = tg.models.MLP(1, [], 1)\n"
    start += "sgd = tg.optim.SGD(model.parameters())\n"
    script.write_text(start + "".join(f"reveal_type({code})\n" for code in EXPECTED))
    report, _, status = api.run([str(script)])
    found = [re.sub(r"\w+\.", "", text) for text in re.findall(r'type is "(.*)"', report)]
    assert (found, status) == (list(EXPECTED.values()), 0), report
