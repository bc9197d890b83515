import numpy as np
import pytest

import tinygrad_edu as tg
from tinygrad_edu import nn, optim
from tinygrad_edu.nn import functional as F
from tinygrad_edu.training import DivergenceError


def report_on(model, scale=1):
    return tg.diagnose(model, F.cross_entropy(model(scale * tg.randn(32, 4)), tg.arange(32) % 3))


def test_a_healthy_model_gets_a_row_for_each_layer_and_no_finding(capsys):
    model, x = tg.models.MLP(4, [8], 3), tg.randn(32, 4)
    loss = model(x).square().mean()
    report = tg.diagnose(model, loss)
    assert model.fc1.weight.grad is None and not report.findings
    assert capsys.readouterr().out == f"{report}\n"
    loss.backward()
    first = report.rows[0]
    assert [row["layer"] for row in report.rows] == ["fc1", "act1", "fc2"]
    assert (first["output"], first["parameters"]) == ([32, 8], 40)
    assert first["activations"] == pytest.approx(model.fc1(x).square().mean().sqrt().item())
    assert first["weight gradient"] == pytest.approx(
        model.fc1.weight.grad.square().mean().sqrt().item()
    )
    assert tg.diagnose(model, loss).rows == report.rows


def test_it_finds_what_is_too_doubtful_for_a_warning():
    dead = tg.models.MLP(4, [8], 3)
    nn.init.constant_(dead.fc1.bias, -10)
    assert "`act1`" in report_on(dead).findings["dead units"]
    saturated = report_on(tg.models.MLP(4, [8], 3, activation=nn.Tanh), scale=100)
    assert set(saturated.findings) == {"saturated units", "large inputs"}
    assert (
        "vanishing gradient"
        in report_on(tg.models.MLP(4, [8] * 8, 3, activation="sigmoid")).findings
    )
    odd = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 3), nn.Dropout(), nn.ReLU()).eval()
    odd[0].bias.requires_grad_(False)
    odd[0].spare = nn.Parameter(tg.ones(1))
    expected = {"no activation", "squashed scores", "eval mode", "frozen", "no gradient"}
    assert expected <= set(report_on(odd).findings)


def read(hidden, lr, rows=200, noise=0.1, epochs=60, target=None, make=optim.Adam):
    model = tg.models.MLP(2, hidden, 2)
    options = {"max_epochs": epochs, "patience": None, "progress": False, "validation_split": 0.4}
    trainer = tg.Trainer(model, nn.CrossEntropyLoss(), make(model.parameters(), lr), **options)
    return set(trainer.fit(*tg.datasets.moons(rows, noise)).diagnose(target).findings)


def test_the_history_reads_its_curves():
    assert read([16], 0.02, target=0.1) == set()
    assert read([64, 64], 0.01, rows=60, noise=0.4, epochs=200) == {"overfitting"}
    assert read([16], 0.002, make=optim.SGD, target=0.1) == {"rate too low"}
    assert read([16], 3, noise=0.3, make=optim.SGD) >= {"rate too high"}
    assert read([], 0.1) == set() and read([], 0.1, target=0.1) == {"underfitting"}


def test_a_loss_that_is_still_falling_or_never_moved_is_not_underfitting():
    assert read([16], 0.003, epochs=40, target=0.01) == {"rate too low"}
    with pytest.warns(tg.MistakeWarning, match="No epoch had a better"):
        assert read([16], 1e-12, make=optim.SGD, epochs=6, target=0.1) == {"rate too low"}


def test_a_sure_output_is_not_a_saturated_unit():
    model = nn.Sequential(nn.Linear(4, 1), nn.Sigmoid())
    nn.init.constant_(model[0].bias, 9)
    report = tg.diagnose(model, model(tg.randn(32, 4)).mean())
    assert report.rows[-1]["units"] == "100% saturated" and not report.findings


def test_a_nan_in_the_trainer_names_its_operation():
    class Root(nn.Linear):
        def forward(self, x):
            return (super().forward(x) + 2).sqrt()

    model = Root(1, 1)
    trainer = tg.Trainer(model, nn.MSELoss(), optim.SGD(model.parameters(), 0.3), progress=False)
    with pytest.raises(DivergenceError, match=r"`sqrt` of -.*test_diagnose.py") as caught:
        trainer.fit(np.linspace(0, 1, 50), np.full(50, -1.0))
    assert set(caught.value.history.diagnose().findings) == {"rate too high"}
