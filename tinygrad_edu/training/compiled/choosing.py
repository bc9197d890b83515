"""Whether a run can be compiled, and whether that would repay the wait.

The figures are fixed, so that the choice never depends on a clock or on the cache.
"""

import importlib.util
import math
from collections import Counter
from typing import Any

from tinygrad_edu import optim
from tinygrad_edu.compiler.program import Program
from tinygrad_edu.training.data.batches import Rows
from tinygrad_edu.training.descent import Descent, is_our_function
from tinygrad_edu.training.history import History
from tinygrad_edu.training.options import Options

_MOST_SECONDS_TO_COMPILE = 16  # past that, time and memory grow faster than the program
_MOST_MULTIPLICATIONS = 2e7  # in a forward pass. Past that, BLAS takes the time either way.
_NO_NUMBA = "it needs Numba, from `pip install 'tinygrad-edu[fast]'`"


def obstacle(descent: Descent, train: Any) -> str | None:
    step = descent.optimizer.step
    if not isinstance(train, Rows):
        return "a DataLoader runs Python for each batch, so pass X and y instead"
    if not train.is_one_pair:
        return "it has several inputs or targets"
    if getattr(step, "__func__", None) is not optim.Optimizer.step or not is_our_function(step):
        return f"{type(descent.optimizer).__name__} has a `step` of its own, and no `update`"
    if importlib.util.find_spec("numba") is None:
        return _NO_NUMBA
    return None


def require_compilable(descent: Descent, train: Any) -> None:
    if found := obstacle(descent, train):
        error = ImportError if found is _NO_NUMBA else ValueError
        raise error(f"This run cannot be compiled: {found}.")


def reason_against(descent: Descent, train: Any) -> str | None:
    """Why "auto" does not compile this run, however long it is."""
    if found := obstacle(descent, train):
        return f"It cannot be compiled: {found}."
    if not descent.is_all_ours():
        return "Only the package's own modules and losses, with no hooks, compile unasked."
    weights = sum(parameter.numel() for parameter in descent.model.parameters())
    if weights * train.batch_size > _MOST_MULTIPLICATIONS or train.X.ndim > 2:
        return "The time of this model goes to large products, which compiling cannot cut."
    return None


def epochs_to_come(options: Options, history: History) -> int:
    """Early stopping waits out its patience. And a run that has gone on tends to go on as long."""
    left = options.max_epochs - history.epochs
    if options.patience is None or not history.val_rows:
        return left
    return min(left, max(options.patience + 1, history.epochs))


def steps_to_repay_at_least(descent: Descent) -> float:
    """A bound that needs no trace: compiling takes 3 s or more, and saves under 20 µs a layer."""
    return 3 / (20e-6 * (len(descent.modules()) + 1))


def steps_to_repay(program: Program) -> float:
    """The wait for the compiler, over the time that one step saves."""
    names = Counter(op.name for op in program.ops)
    count, products = len(program.ops), names["matmul"]
    seconds_to_compile = 2 + 0.3 * products + 0.007 * count
    # A call back into NumPy costs more than it does in a plain step.
    microseconds_saved = 30 + 3.5 * products + 0.05 * count - 20 * names["call"]
    is_hopeless = seconds_to_compile > _MOST_SECONDS_TO_COMPILE or microseconds_saved <= 0
    return math.inf if is_hopeless else seconds_to_compile / (microseconds_saved * 1e-6)
