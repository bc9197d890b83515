import json
import os
import re
import subprocess
import sys
from pathlib import Path

SCRIPT = """
import os, sys, torch
from torch import nn
os.chdir(os.sep)
torch.manual_seed(0)
model = nn.Linear(2, 1)
sgd = torch.optim.SGD(model.parameters(), lr=0.1)
for step in range(int(sys.argv[2])):
    sgd.zero_grad()
    error = model(torch.randn(3, 2)) - 1
    loss = error.pow(2).mean()
    loss.backward()
    sgd.step()
print(torch.Tensor.__module__, sys.argv[1:], model.weight.tolist())
"""


def command(folder, *args, **settings):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1]), **settings}
    words = [sys.executable, "-m", "tinygrad_edu", *args]
    return subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)


def test_the_demo_trains_explains_and_writes_its_files(tmp_path):
    done = command(tmp_path, "demo", PATH="", PYTHONIOENCODING="ascii")
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    assert float(re.search(r"Test accuracy: ([\d.]+)%", done.stdout)[1]) >= 93
    assert all(text in done.stdout for text in ("virginica", "Step 3 of", "demo.py, line"))
    written = {path.name for path in (tmp_path / "tinygrad_edu_demo").iterdir()}
    assert written == {"curves.png", "graph.png", "graph.svg", "backprop.html"}
    assert "tinygrad_edu_demo" in done.stdout


def test_explain_writes_the_first_backward_and_changes_no_result(tmp_path):
    (tmp_path / "my script.py").write_text(SCRIPT)
    plain = command(tmp_path, "run", "my script.py", "--steps", "3")
    explained = command(tmp_path, "run", "--explain", "out.html", "my script.py", "--steps", "3")
    assert plain.stdout.startswith("tinygrad_edu._tensor ['--steps', '3']")
    assert (explained.returncode, explained.stdout) == (0, plain.stdout)
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "loss = error.pow(2).mean()" in page and "SGD updates weight" in page


TWO_OPTIMIZERS = """
import torch
a, b = torch.tensor([1.0], requires_grad=True), torch.tensor([1.0], requires_grad=True)
first, second = torch.optim.SGD([a], lr=0.1), torch.optim.Adam([b], lr=0.5)
for factor in (1.0, -5.0):
    (factor * (a + b)).sum().backward()
torch.nn.utils.clip_grad_value_([a], 3.0)
first.param_groups[0]["lr"] = 0.25
first.step(), second.step()
print(a.item(), round(b.item(), 4))
"""


OWN_STEP = """
import torch
class Halving(torch.optim.Optimizer):
    def step(self):
        self.param_groups[0]["params"][0].data /= 2
w = torch.tensor([3.0], requires_grad=True)
halving = Halving([w], {})
(w * w).sum().backward()
halving.step()
print(w.item())
"""


def test_explain_shows_the_update_of_an_optimizer_that_writes_its_own_step(tmp_path):
    (tmp_path / "script.py").write_text(OWN_STEP)
    done = command(tmp_path, "run", "--explain", "out.html", "script.py")
    assert done.stdout == "1.5\n", done.stderr
    assert "Halving updates w" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_explain_shows_the_update_that_the_script_really_makes(tmp_path):
    (tmp_path / "script.py").write_text(TWO_OPTIMIZERS)
    done = command(tmp_path, "run", "--explain", "out.html", "script.py")
    assert done.stdout.split()[:2] == ["1.75", "1.5"], done.stderr
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    data = json.loads(re.search(r'type="application/json"[^>]*>(.*?)</script>', page, re.S)[1])
    updates = {s["title"]: s["cards"][0]["rows"] for s in data["scenes"] if s["phase"] == "update"}
    new_values = {
        title: data["arrays"][rows[-1]["terms"][-1]["array"]]["planes"][0][1]
        for title, rows in updates.items()
    }
    assert new_values == {"SGD updates a": [["1.75"]], "Adam updates b": [["1.5"]]}


def test_explain_says_when_there_was_nothing_to_explain(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = command(tmp_path, "run", "--explain", "out.html", "script.py", "--steps", "0")
    assert done.returncode == 1 and "never called backward" in done.stderr
    done = command(tmp_path, "run", "--explain", "script.py", "script.py")
    assert done.returncode == 2 and (tmp_path / "script.py").read_text() == SCRIPT


def test_the_script_gets_every_word_after_its_name(tmp_path):
    (tmp_path / "a.py").write_text("import sys; print(sys.argv)")
    for words in (["--", "x", "--"], ["--explain", "-h", "--version", "--", "-1"], []):
        assert command(tmp_path, "run", "a.py", *words).stdout == f"{['a.py', *words]}\n"
    assert command(tmp_path, "run", "--", "a.py", "--").stdout == "['a.py', '--']\n"
