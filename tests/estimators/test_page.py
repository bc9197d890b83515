import re
from pathlib import Path

import matplotlib.pyplot as plt


def test_the_blocks_of_the_page_run(tmp_path, monkeypatch):
    text = (Path(__file__).parents[2] / "docs" / "scikit-learn.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    plt.close("all")
    assert (tmp_path / "experiments.png").exists()
