"""The small functions that generated source calls. Numba puts their LLVM code in line.

They have no branches, so a loop that uses them can still work on several elements at once.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tinygrad_edu.compiler.program import OUTSIDE

INT, POINTER = ir.IntType(64), ir.IntType(8).as_pointer()


def call_llvm(builder: Any, name: str, *args: Any) -> Any:
    """One of LLVM's own functions, on numbers or vectors of one float type."""
    kind = args[0].type
    is_vector = isinstance(kind, ir.VectorType)
    suffix = f"v{kind.count}{kind.element.intrinsic_name}" if is_vector else kind.intrinsic_name
    name, signature = f"llvm.{name}.{suffix}", ir.FunctionType(kind, [kind] * len(args))
    function = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
    return builder.call(function, args)


def address(builder: Any, outside: Any, name: str) -> Any:
    return builder.load(builder.gep(outside, [INT(OUTSIDE.index(name))]))


def call_outside(builder: Any, outside: Any, name: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(
        builder.inttoptr(address(builder, outside, name), signature.as_pointer()), args
    )


@intrinsic
def buffers_do_not_overlap(_: Any) -> Any:
    """Promise it, or LLVM has to assume that each store may change every other buffer."""

    def write(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for parameter in builder.function.args:
            if isinstance(parameter.type, ir.PointerType):
                parameter.add_attribute("noalias")

    return types.none(), write


@intrinsic
def select(_: Any, condition: Any, a: Any, b: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(*args)

    return a(types.boolean, a, a), write


def _extreme(comparison: str) -> Any:
    def choose(_: Any, a: Any, b: Any) -> Any:
        def write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            x, y = args
            if not isinstance(a, types.Float):
                compare = (
                    builder.icmp_signed if getattr(a, "signed", False) else builder.icmp_unsigned
                )
                return builder.select(compare(comparison, x, y), x, y)
            is_nan = builder.fcmp_unordered("uno", x, x)  # a NaN on either side wins
            return builder.select(builder.or_(builder.fcmp_ordered(comparison, x, y), is_nan), x, y)

        return a(a, a), write

    return intrinsic(choose)


larger, smaller = _extreme(">"), _extreme("<")


def _exponential(builder: Any, x: Any, bits: int) -> tuple[Any, Any]:
    """(2ᵏ, eʳ − 1) for x = k ln 2 + r. Then r is small, so a few terms of its series do."""
    number, whole, info = x.type, ir.IntType(bits), np.finfo(f"float{bits}")
    for comparison, power in (("<", 1 - info.maxexp), (">", info.maxexp)):  # 2ᵏ is then 0, or inf
        limit = number(power * math.log(2))
        x = builder.select(builder.fcmp_ordered(comparison, x, limit), limit, x)
    k = call_llvm(builder, "rint", builder.fmul(x, number(1 / math.log(2))))
    coarse = 355 / 512  # so few digits of ln 2 that its product with k is exact
    r = call_llvm(builder, "fmuladd", k, number(-coarse), x)
    r = call_llvm(builder, "fmuladd", k, number(coarse - math.log(2)), r)
    series = number(0)
    for term in range(7 if bits == 32 else 13, 0, -1):
        series = call_llvm(builder, "fmuladd", series, r, number(1 / math.factorial(term)))
    # Adding 2^digits leaves k + bias in the lowest bits, from where it moves to the exponent.
    biased = builder.bitcast(builder.fadd(k, number(2.0**info.nmant + info.maxexp - 1)), whole)
    return builder.bitcast(builder.shl(biased, whole(info.nmant)), number), builder.fmul(series, r)


@intrinsic
def exp(_: Any, x: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        scale, rest = _exponential(builder, args[0], x.bitwidth)
        return builder.fmul(scale, builder.fadd(rest, rest.type(1)))

    return x(x), write


@intrinsic
def tanh(_: Any, x: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = args[0].type
        scale, rest = _exponential(
            builder, builder.fmul(call_llvm(builder, "fabs", *args), number(-2)), x.bitwidth
        )
        m = call_llvm(
            builder, "fmuladd", scale, rest, builder.fsub(scale, number(1))
        )  # e^(−2|x|) − 1
        return call_llvm(builder, "copysign", builder.fdiv(m, builder.fadd(m, number(2))), *args)

    return x(x), write


@intrinsic
def uniform(_: Any, outside: Any) -> Any:
    """The generator's next float64. It draws from NumPy's own state, so the two stay in step."""

    def write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        state = address(builder, args[0], "random_state")
        word = builder.and_(call_outside(builder, args[0], "next_word", INT, state), INT(2**53 - 1))
        return builder.fmul(builder.sitofp(word, ir.DoubleType()), ir.DoubleType()(2.0**-53))

    return types.float64(outside), write


@intrinsic
def call_numpy(_: Any, outside: Any, number: Any, n: Any) -> Any:
    """Have Python run a primitive that has no loop here. It gives 1 if that raised."""

    def write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # LLVM has to see that the buffers get out, or it would think that the call leaves them be.
        pointers = [p for p in builder.function.args if isinstance(p.type, ir.PointerType)]
        return call_outside(builder, args[0], "call_numpy", INT, *args[1:], *pointers)

    return types.int64(outside, types.int64, types.int64), write
