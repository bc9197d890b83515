"""How the two threads of a split step hand each other a value, in machine code."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tinygrad_edu.compiler.cpu.intrinsics import INT, address, call_outside

_PATIENCE = 2**11  # looks at the other's note, before giving way to whatever else wants the core


@intrinsic
def swap(_: Any, outside: Any, count: Any, mine: Any, theirs: Any) -> Any:
    """Fill `theirs` from the other thread's `mine`.

    Each thread keeps a note: how many meetings it has come to, and where its value is.
    """

    def write(context: Any, builder: Any, signature: Any, args: Any) -> None:
        outside, count, mine, theirs = args
        notes = [
            builder.inttoptr(address(builder, outside, name), INT.as_pointer())
            for name in ("my_note", "their_note")
        ]
        my_place, their_place = (builder.gep(note, [INT(1)]) for note in notes)
        builder.store(builder.ptrtoint(mine, INT), my_place)
        _meet(builder, outside, *notes)
        source = builder.inttoptr(builder.load(their_place), mine.type)
        size = context.get_abi_sizeof(mine.type.pointee)
        cgutils.raw_memcpy(builder, theirs, source, count, size)
        _meet(builder, outside, *notes)  # only now may either use its buffer for something else

    return types.none(outside, types.int64, mine, theirs), write


def _meet(builder: Any, outside: Any, my_note: Any, their_note: Any) -> None:
    """Wait for the other thread. To sleep and be woken would take longer than most waits do."""
    meeting = builder.add(builder.load(my_note), INT(1))
    builder.store_atomic(meeting, my_note, "release", 8)
    met = builder.append_basic_block("met")
    with cgutils.for_range(builder, INT(2**62)) as looks:
        has_come = builder.icmp_signed(">=", builder.load_atomic(their_note, "acquire", 8), meeting)
        with builder.if_then(has_come):
            builder.branch(met)
        with builder.if_then(builder.icmp_signed(">", looks.index, INT(_PATIENCE))):
            call_outside(builder, outside, "give_way", ir.VoidType())
    builder.branch(met)
    builder.position_at_end(met)
