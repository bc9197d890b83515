"""Small data sets that need no download. Each function returns NumPy arrays ``(X, y)``.

`X` is float32 with one row for each example. `y` holds int64 class labels or float32 values.
"""

from tinygrad_edu.datasets.generated import blobs, circles, moons, polynomial, spirals, xor
from tinygrad_edu.datasets.measured import IRIS_FEATURES, IRIS_SPECIES, digits, house_prices, iris
from tinygrad_edu.datasets.preparing import standardize, train_test_split

__all__ = [
    "IRIS_FEATURES",
    "IRIS_SPECIES",
    "blobs",
    "circles",
    "digits",
    "house_prices",
    "iris",
    "moons",
    "polynomial",
    "spirals",
    "standardize",
    "train_test_split",
    "xor",
]
