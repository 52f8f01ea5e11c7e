"""Cutting an activity's signals out of the stored recordings."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from anxdb.db.placement import Cut
from anxdb.db.samples import read_samples
from anxdb.errors import AnxdbError
from anxdb.features.inputs import Signals, Trace, rejoin


def load_signals(root: Path, cuts: Sequence[Cut]) -> Signals:
    """The signals of one activity, from its cuts."""
    traces: list[Trace] = []
    for cut in cuts:
        with reading(root / cut.path) as path:
            traces.append(_cut_trace(path, cut))
    return Signals(max(cut.to_s - cut.from_s for cut in cuts), rejoin(traces))


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Explain a failure to read a stored file."""
    try:
        yield path
    except (OSError, pa.ArrowException) as error:
        raise AnxdbError(f"{path} is missing or damaged ({error}). Run: anxdb check") from error


def _cut_trace(path: Path, cut: Cut) -> Trace:
    from_s, rate = cut.from_s, cut.rate
    excluded = [(low - from_s, high - from_s) for low, high in cut.excluded]
    if rate is None:
        return Trace(cut.signal, read_samples(path), None, -from_s, excluded)
    first, stop = (max(math.ceil(edge_s * rate - 1e-6), 0) for edge_s in (from_s, cut.to_s))
    return Trace(cut.signal, read_samples(path, first, stop), rate, first / rate - from_s, excluded)
