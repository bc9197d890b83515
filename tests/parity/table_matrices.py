"""Matrix products, and `linalg`."""

from tests.parity.forms import forms, merged
from tests.parity.table import Raises

TABLE = merged(
    forms(
        "matmul",
        "x(2, 3), x(3, 4)",
        "x(3), x(3)",
        "x(3), x(2, 3, 4)",
        "x(2, 4, 3), x(3)",
        "x(2, 1, 2, 3), x(4, 3, 2)",
        "ints(5, 2, 3), ints(5, 3, 2)",
        Raises(RuntimeError, "x(2, 3), x(2, 3)"),
        Raises(RuntimeError, "x(2, 3), x(3, 2).double()"),
        Raises(RuntimeError, "x(), x(3)"),
    ),
    forms("mm", "x(2, 3), x(3, 4)", Raises(RuntimeError, "x(3), x(3, 4)")),
    forms("mv", "x(2, 3), x(3)", Raises(RuntimeError, "x(2, 3), x(3, 1)")),
    forms("dot", "x(3), x(3)", Raises(RuntimeError, "x(2, 2), x(2, 2)")),
    forms("bmm", "x(2, 3, 4), x(2, 4, 2)", Raises(RuntimeError, "x(1, 3, 4), x(2, 4, 2)")),
    forms("outer", "x(2), x(3)", Raises(RuntimeError, "x(2, 2), x(3)")),
)
