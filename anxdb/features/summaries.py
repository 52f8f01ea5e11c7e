"""Mean, SD, minimum and maximum of overlapping windows, reading each sample once however many hold it."""

import math

import numpy as np

from anxdb.arrays import Floats, Ints, Samples
from anxdb.signals.kernels import vector_kernel


def summarise(name: str, values: Samples, first: Ints, stop: Ints) -> dict[str, Floats]:
    """Columns for the windows `values[first:stop]`: NaN for an empty one. The SD divides by n."""
    out = np.full((4, len(first)), np.nan)
    cuts = np.sort(np.concatenate([first, stop]))
    cuts = cuts[np.diff(cuts, prepend=-1) > 0]
    if len(cuts) > 1:
        values = np.ascontiguousarray(values[: cuts[-1]])
        blocks = np.empty((5, len(cuts) - 1))
        blocks[3], blocks[4] = (each.reduceat(values, cuts[:-1]) for each in (np.minimum, np.maximum))
        _block_moments(values, cuts, blocks)
        _merge_blocks(blocks, np.searchsorted(cuts, first), np.searchsorted(cuts, stop), out)
    return {f"{name}_{key}": row for key, row in zip(("mean", "sd", "min", "max"), out, strict=True)}


@vector_kernel
def _block_moments(values: Samples, cuts: Ints, blocks: Floats) -> None:
    """Each block's size, mean and sum of squared deviations, taken about its minimum to keep the digits."""
    for b in range(len(cuts) - 1):
        block, least = values[cuts[b] : cuts[b + 1]], blocks[3, b]
        total = squares = 0.0
        for i in range(len(block)):
            total += block[i] - least
            squares += (block[i] - least) * (block[i] - least)
        blocks[0, b], blocks[1, b] = len(block), least + total / len(block)
        blocks[2, b] = squares - total * total / len(block)


@vector_kernel
def _merge_blocks(blocks: Floats, first: Ints, stop: Ints, out: Floats) -> None:
    for w in range(len(first)):
        if first[w] == stop[w]:
            continue
        centre, least, most = blocks[1, first[w]], math.inf, -math.inf
        count = total = squares = 0.0
        for b in range(first[w], stop[w]):
            size, offset = blocks[0, b], blocks[1, b] - centre
            count += size
            total += size * offset
            squares += blocks[2, b] + size * offset * offset
            least, most = min(least, blocks[3, b]), max(most, blocks[4, b])
        out[0, w], out[1, w] = (
            centre + total / count,
            math.sqrt(max(squares - total * total / count, 0) / count),
        )
        out[2, w], out[3, w] = least, most
