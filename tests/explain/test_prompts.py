"""Names and source lines of code that is in no file."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TYPED = """
import tinygrad_edu as tg
class Neuron:
    def __init__(self):
        self.gain = tg.tensor(3.0, requires_grad=True)

class Net:
    def __init__(self):
        self.neurons = [Neuron()]

def forward(net):
    hidden = net.neurons[0].gain * 2
    return hidden.exp()

net = Net()
loss = forward(net).sum()
walk = tg.Backprop(loss); walk.save("page.html"); steps = "".join(map(str, walk))
cut = loss.detach()
try:
    cut.backward()
except RuntimeError as error:
    refusal = str(error)

import warnings
with warnings.catch_warnings(record=True) as caught:
    tg.nn.MSELoss()(tg.ones(2, 1, requires_grad=True), tg.zeros(2)).backward()

open("said.txt", "w").write(f"{steps}\\n{refusal}\\n{caught[0].message}")
exit()
"""
# The interactive prompt needs a terminal, so this hands its console one input at a time.
NEW_PROMPT = """
import ast, sys
from _pyrepl.console import InteractiveColoredConsole
source, console = sys.stdin.read(), InteractiveColoredConsole({})
for n, statement in enumerate(ast.parse(source).body):
    console.runsource(ast.get_source_segment(source, statement), f"<python-input-{n}>")
"""


@pytest.mark.parametrize(
    "options", [["-c", TYPED], ["-i"], ["-c", NEW_PROMPT]], ids=["command", "basic", "new"]
)
def test_names_and_lines_are_found(tmp_path, options):
    settings = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONUTF8": "1"}
    command = [sys.executable, *options]
    subprocess.run(command, input=TYPED, text=True, cwd=tmp_path, env=settings, check=True)
    said, page = ((tmp_path / name).read_text("utf-8") for name in ("said.txt", "page.html"))
    for line in ("hidden = net.neurons[0].gain * 2", "loss = forward(net).sum()"):
        assert line in said and line in page
    assert "∂loss/∂gain₁" in said and "∂loss/∂hidden" in said
    assert ": cut = loss.detach()" in said
    assert said.endswith("tg.zeros(2)).backward()")
