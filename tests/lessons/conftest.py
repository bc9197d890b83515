import runpy
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    """Runs a script of examples/ in an empty folder, and gives its variables as attributes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: None)

    def run(path):
        return SimpleNamespace(**runpy.run_path(str(EXAMPLES / path), run_name="__main__"))

    yield run
    plt.close("all")
