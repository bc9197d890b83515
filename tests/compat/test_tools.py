"""torchinfo, torchmetrics, TensorBoard and torchviz under the alias."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.compat.scripts import RUNNER, python, under_alias
from tests.parity.table import assert_same


def read_back(folder):
    """What TensorBoard shows of a folder's own run."""
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    run = EventAccumulator(str(folder)).Reload()
    tags, shown = run.Tags(), {}
    for tag in tags["scalars"]:
        shown[tag] = sorted([point.step, point.value] for point in run.Scalars(tag))
    for tag in tags["histograms"]:
        shown[tag] = list(vars(run.Histograms(tag)[0].histogram_value).values())
    for tag in tags["images"]:
        picture = Image.open(io.BytesIO(run.Images(tag)[0].encoded_image_string))
        shown[tag] = np.asarray(picture.convert("RGB"))
    return shown


def test_the_tools_give_what_they_give_on_pytorch(tmp_path):
    pytest.importorskip("tensorboard", reason="needs pip install '.[parity]'")
    script, results = Path(__file__).with_name("course_tools.py"), []
    for command in (["-c", RUNNER, script, "ours"], [script, "theirs"]):
        code, output, errors = python(*command, cwd=tmp_path)
        assert code == 0, errors
        results.append(json.loads(output.splitlines()[-1]))
    ours, theirs = results
    assert ours.pop("summaries") == theirs.pop("summaries")
    assert_same(list(ours.items()), list(theirs.items()))

    ours, theirs = read_back(tmp_path / "ours"), read_back(tmp_path / "theirs")
    assert ours.pop("graph").std() > 0
    assert list(theirs) == ["training loss", "weights", "image", "batch", "figure"]
    assert_same(list(ours.items()), list(theirs.items()))
    for our_run, their_run in [("both/loss", "both_loss"), ("settings", "settings")]:
        (points,) = read_back(tmp_path / "theirs" / their_run).items()
        assert_same(*read_back(tmp_path / "ours" / our_run).items(), points)


def test_make_dot_gives_our_drawing(tmp_path):
    assert under_alias(
        tmp_path,
        """
        import torch
        from torchviz import make_dot

        model = torch.nn.Linear(2, 1)
        dot = make_dot(model(torch.ones(2)), params={"gain": model.weight}, show_attrs=True)
        print(dot.render("out/net", format="png"), "gain" in dot.source, "gain" in dot._repr_svg_())
        dot.format = "svg"
        dot.attr(label="My net")
        print(dot.render(cleanup=True), dot.render(outfile="a.pdf", cleanup=True))
        assert b"My net" in dot.pipe()
        """,
    ) == [f"{Path('out/net.png')} True True", "Digraph.gv.svg a.pdf"]
    assert Image.open(tmp_path / "out" / "net.png").width > 200
    written = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {"script.py", "net", "net.png", "Digraph.gv.svg", "a.pdf"}
