"""Data that people collected. `files/README.md` gives the credit and the licence."""

from pathlib import Path

import numpy as np

from tinygrad_edu.core.base import Array

IRIS_FEATURES = ("sepal length", "sepal width", "petal length", "petal width")
IRIS_SPECIES = ("setosa", "versicolor", "virginica")


def iris() -> tuple[Array, Array]:
    """Fisher's 150 flowers, sorted by species: four lengths in cm, and a species from 0 to 2.

    >>> X, y = tg.datasets.iris()
    >>> X.shape, y.shape
    ((150, 4), (150,))
    """
    return _labelled_rows("iris.csv")


def digits() -> tuple[Array, Array]:
    """Alpaydin and Kaynak's 1,797 handwritten digits. A row is 8×8 pixels, each from 0 to 16."""
    return _labelled_rows("digits.csv.gz")


def house_prices() -> tuple[Array, Array]:
    """Five houses: the area in square feet, as one column, and the price in thousands."""
    area = np.array([[2104], [1600], [2400], [1416], [3000]], np.float32)
    return area, np.array([400, 330, 369, 232, 540], np.float32)


def _labelled_rows(name: str) -> tuple[Array, Array]:
    table = np.loadtxt(Path(__file__).parent / "files" / name, delimiter=",", skiprows=1)
    return table[:, :-1].astype(np.float32), table[:, -1].astype(np.int64)
