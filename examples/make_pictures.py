"""Make the pictures of examples/README.md again: `python examples/make_pictures.py`."""

import contextlib
import runpy
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

EXAMPLES = Path(__file__).resolve().parent
LARGEST = (900, 420)  # pixels
LESSONS = [
    "01_linear_regression/1_house_prices.py",
    "02_closed_forms/4_outliers.py",
    "03_classification/2_softmax_regression.py",
    "04_backprop/2_logistic_neuron.py",
    "05_optimizers/2_momentum_and_adam.py",
    "06_capacity/3_bias_and_variance.py",
    "07_regularisation/4_three_regularisers.py",
    "08_choosing_a_model/1_grid_search.py",
    "09_why_learning_works/1_pac_bound.py",
    "10_few_labels/3_graph_laplacian.py",
    "11_decisions/2_q_learning.py",
    "12_images/1_convolution.py",
    "13_sequences/2_gates.py",
    "14_attention/2_causal_mask.py",
]


def make_picture(lesson: str, folder: Path) -> Path:
    """Run a lesson, and save its figure, or else its drawing, under the name of its group."""
    path = folder / f"{Path(lesson).parent}.png"
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        runpy.run_path(str(EXAMPLES / lesson), run_name="__main__")
        if plt.get_fignums():
            plt.savefig("figure.png", dpi=200)
            plt.close("all")
        (made,) = Path().glob("*.png")
        picture = Image.open(made).convert("RGB")
    picture.thumbnail(LARGEST, Image.Resampling.LANCZOS)
    picture.quantize(256, Image.Quantize.MEDIANCUT, kmeans=1).save(path, optimize=True)
    return path


if __name__ == "__main__":
    plt.show = lambda: None
    for lesson in LESSONS:
        print("wrote", make_picture(lesson, EXAMPLES / "pictures"))
