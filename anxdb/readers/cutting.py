"""Cutting a few columns out of a long, regular table, looking at 64 bytes at a time.

A CSV parser copies every field, though an export has one or two that are wanted. Here each wanted column
becomes an Arrow array of text over the file's own bytes, in which all that lies between its cells is null.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from anxdb.signals.kernels import kernel

LANES = 64
LINE_FEED, CARRIAGE_RETURN, QUOTE = b'\n\r"'
EVERY_OTHER = 0b01010101


def cut_numbers(
    lines: memoryview, separator: str, width: int, columns: Sequence[int]
) -> list[pa.Array] | None:
    """The numbers in `columns` of whole lines, with a null between each two.

    None if it takes a parser: for a quotation mark, a row of another `width` or a cell that is no number.
    """
    edges = np.empty((len(columns), 2 * (len(lines) // width) + 2), np.int32)
    slots = np.full(width, -1)
    slots[list(columns)] = range(len(columns))
    rows = _find_edges(np.frombuffer(lines, np.uint8), ord(separator), slots, edges)
    if not rows:
        return None
    validity, text = pa.py_buffer(bytes([EVERY_OTHER]) * (rows // 4 + 1)), pa.py_buffer(lines)
    cells = (
        pa.Array.from_buffers(pa.binary(), 2 * rows - 1, [validity, pa.py_buffer(each), text])
        for each in edges
    )
    try:
        return [each.cast(pa.float64()) for each in cells]
    except pa.ArrowInvalid:
        return None


@kernel
def _find_edges(
    text: NDArray[np.uint8], separator: int, slots: NDArray[np.int64], edges: NDArray[np.int32]
) -> int:
    """Note where each wanted cell starts and ends. Returns how many rows, or 0 if any is irregular."""
    rows = field = start = 0
    last_field = len(slots) - 1
    for next_byte in range(0, len(text), LANES):
        # The last step overlaps the one before, so that nothing past the text is read.
        base = min(next_byte, len(text) - LANES)
        if base < 0 or _matches(text, base, QUOTE):
            return 0
        line_ends = _matches(text, base, LINE_FEED)
        marks = (line_ends | _matches(text, base, separator)) & (-1 << (next_byte - base))
        while marks:
            lane: int = trailing_zeros(marks)  # type: ignore[call-arg]
            marks &= marks - 1
            end, ends_line = base + lane, line_ends >> lane & 1
            if ends_line != (field == last_field):
                return 0
            slot = slots[field]
            if slot >= 0:
                edges[slot, 2 * rows] = start
                edges[slot, 2 * rows + 1] = end - 1 if end and text[end - 1] == CARRIAGE_RETURN else end
            start = end + 1
            field += 1
            if ends_line:
                rows += 1
                field = 0
    return rows if start == len(text) else 0


def _compile_matches(typing_context: Any, text: Any, base: Any, byte: Any) -> Any:
    """A bit for each of the 64 bytes from `text[base]` that equals `byte`. LLVM picks the instructions."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, index = ir.VectorType(ir.IntType(8), LANES), ir.IntType(32)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        lanes = builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer()), align=1)
        first = builder.insert_element(vector(None), builder.trunc(arguments[2], vector.element), index(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(index, LANES)(None))
        return builder.bitcast(builder.icmp_unsigned("==", lanes, repeated), ir.IntType(LANES))

    return types.int64(text, types.intp, types.int64), generate


_matches: Any = intrinsic(_compile_matches)
