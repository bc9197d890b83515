"""A loop adds one term after the other, so a long sum of float32 numbers needs more digits."""

import numpy as np

from tinygrad_edu.compiler.program import Program, given_n
from tinygrad_edu.core.values.broadcasting import LONG_SUM


def widen_long_sums(program: Program, batch_size: int) -> Program:
    """Turn each such sum into a cast of a sum in float64."""
    ops, program.ops = program.ops, []
    for op in ops:
        if op.name == "sum" and op.dtype == np.float32:
            (terms,) = op.args
            if given_n(terms.size, batch_size) > LONG_SUM * given_n(op.size, batch_size):
                wide = program.add("cast", [terms], terms.shape, np.float64)
                op.name, op.args = "cast", (program.add("sum", [wide], op.shape, np.float64),)
        program.ops.append(op)
    return program
