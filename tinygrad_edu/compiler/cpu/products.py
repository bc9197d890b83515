"""``c = a @ b`` for generated source: in vector registers if it is small, and by BLAS if not.

`a` may have any strides. The rows of `b` must be contiguous, and `c` is dense.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tinygrad_edu.compiler.cpu.intrinsics import INT, POINTER, call_llvm, call_outside

_VECTOR_BYTES = 32
_ROWS_OF_A_TILE = {1: 8, 2: 4, 3: 4}  # by its width in vectors: a tile has to fit 16 registers
_WIDEST = max(_ROWS_OF_A_TILE)


def _signature(pointer: Any, columns: Any, *first: Any) -> Any:
    size = types.int64
    return types.none(
        *first, size, size, columns, pointer, size, size, size, pointer, size, size, pointer
    )


@intrinsic(prefer_literal=True)
def product(
    _: Any, rows: Any, inner: Any, columns: Any,
    a: Any, a_start: Any, a_row: Any, a_column: Any,
    b: Any, b_start: Any, b_row: Any, c: Any
) -> Any:  # fmt: skip
    width, lanes = columns.literal_value, _VECTOR_BYTES * 8 // a.dtype.bitwidth

    def write(context: Any, builder: Any, signature: Any, args: Any) -> None:
        panels, rest = divmod(width, _WIDEST * lanes)
        if (
            panels and 0 < rest <= lanes
        ):  # two tiles of two vectors beat one of three and one of one
            panels, tails = panels - 1, [2 * lanes, lanes + rest]
        else:
            tails = [rest] if rest else []
        if panels:
            with cgutils.for_range(builder, INT(panels)) as loop:
                _panel(
                    builder, args, builder.mul(loop.index, INT(_WIDEST * lanes)), [lanes] * _WIDEST
                )
        start = panels * _WIDEST * lanes
        for tail in tails:
            _panel(
                builder, args, INT(start), [min(lanes, tail - at) for at in range(0, tail, lanes)]
            )
            start += tail

    return _signature(a, columns), write  # the width is part of the type: each has its own code


def _panel(builder: Any, args: Any, column: Any, widths: list[int]) -> None:
    """Some columns of c, a tile at a time. A tile's sums stay in registers until they are whole."""
    rows, inner, columns, a, a_start, a_row, a_column, b, b_start, b_row, c = args
    height = _ROWS_OF_A_TILE[len(widths)]
    kinds = [ir.VectorType(a.type.pointee, width) for width in widths]

    def at(pointer: Any, *pairs: tuple[Any, Any]) -> Any:
        for index, stride in pairs:
            pointer = builder.gep(pointer, [builder.mul(index, stride)])
        return pointer

    def vectors(pointer: Any) -> list[Any]:
        starts = [builder.gep(pointer, [INT(number * widths[0])]) for number in range(len(widths))]
        return [
            builder.bitcast(p, kind.as_pointer()) for p, kind in zip(starts, kinds, strict=True)
        ]

    one, last_row = INT(1), builder.sub(rows, INT(1))
    with cgutils.for_range_slice(builder, INT(0), rows, INT(height)) as (top, _):
        # Past the end, a tile works out the last row again, which spares a loop for the remainder.
        wanted = [builder.add(top, INT(row)) for row in range(height)]
        tile = [builder.select(builder.icmp_signed("<", r, rows), r, last_row) for r in wanted]
        sums = [[cgutils.alloca_once_value(builder, kind(None)) for kind in kinds] for _ in tile]
        with cgutils.for_range(builder, inner) as loop:
            row_of_b = vectors(at(b, (b_start, one), (column, one), (loop.index, b_row)))
            factors = [builder.load(pointer, align=4) for pointer in row_of_b]
            for row, its_sums in zip(tile, sums, strict=True):
                element = builder.load(at(a, (a_start, one), (row, a_row), (loop.index, a_column)))
                for total, factor in zip(its_sums, factors, strict=True):
                    terms = _repeated(builder, element, factor.type), factor, builder.load(total)
                    builder.store(call_llvm(builder, "fmuladd", *terms), total)
        for row, its_sums in zip(tile, sums, strict=True):
            for total, pointer in zip(
                its_sums, vectors(at(c, (row, columns), (column, one))), strict=True
            ):
                builder.store(builder.load(total), pointer, align=4)


def _repeated(builder: Any, element: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(None), element, INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), kind.count)(None))


@intrinsic
def blas_product(
    _: Any, outside: Any, rows: Any, inner: Any, columns: Any,
    a: Any, a_start: Any, a_row: Any, a_column: Any,
    b: Any, b_start: Any, b_row: Any, c: Any
) -> Any:  # fmt: skip
    def write(context: Any, builder: Any, signature: Any, args: Any) -> None:
        outside, rows, inner, columns, a, a_start, a_row, a_column, b, b_start, b_row, c = args

        def apart(stride: Any, length: Any) -> Any:
            """BLAS refuses rows that seem to overlap, even if there is only one."""
            return builder.select(builder.icmp_signed("<", stride, length), length, stride)

        number, letter = a.type.pointee, ir.IntType(8)
        by_rows = builder.icmp_signed("==", a_column, INT(1))
        plain, turned = letter(ord("N")), letter(ord("T"))
        # BLAS lays matrices out by columns, so to it this is cᵀ = bᵀ @ aᵀ.
        values = [plain, builder.select(by_rows, plain, turned), columns, rows, inner, number(1)]
        a_step = builder.select(by_rows, apart(a_row, inner), apart(a_column, rows))
        values += [builder.gep(b, [b_start]), apart(b_row, columns), builder.gep(a, [a_start])]
        values += [a_step, number(0), c, columns]
        # Its integers may have 32 bits or 64. With the low bytes first, ours read right as either.
        pointers = [
            v if isinstance(v.type, ir.PointerType) else cgutils.alloca_once_value(builder, v)
            for v in values
        ]
        name = "sgemm" if isinstance(number, ir.FloatType) else "dgemm"
        call_outside(
            builder, outside, name, ir.VoidType(), *(builder.bitcast(p, POINTER) for p in pointers)
        )

    return _signature(a, types.int64, outside), write
