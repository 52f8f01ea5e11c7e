"""Plain tables of samples, with or without a header and a time column, and lists of RR intervals."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from anxdb.errors import Option
from anxdb.features.definitions import KINDS
from anxdb.readers.channels import choose
from anxdb.readers.columns import TimeColumn, read_columns
from anxdb.readers.layout import Layout, find_layout
from anxdb.readers.recording import Hints, NoSignalError, Recording
from anxdb.readers.text import fold, words
from anxdb.readers.units import ms_per_unit

TIME_WORDS = {"time", "times", "timestamp", "timestamps", "datetime", "unix", "elapsed"}
TIME_NAMES = {"t", "ts", "tms", "tsec", "sec", "secs", "seconds", "ms", "millis", "milliseconds"}
COUNTER_NAMES = {"", "index", "n", "sample", "beat"}
LEAST_RR_CHANGE_MS = 2


def recognises(path: Path, head: bytes) -> bool:
    """Never by itself: this is the format of last resort."""
    return False


def read(path: Path, hints: Hints) -> list[Recording]:
    layout = find_layout(path)
    time_index = _time_index(layout)
    others = [
        index
        for index, name in enumerate(layout.names)
        if index != time_index
        and fold(name) not in COUNTER_NAMES
        and (layout.has_header or layout.first_values(index))
    ]
    if not layout.has_header and not hints.signal:
        if hints.rate or len(others) != 1 or not _looks_like_intervals(layout.first_numbers(others[0])):
            raise NoSignalError(
                "it has no header to say what it holds.", Option("signal", " or ".join(KINDS))
            )
        hints = replace(hints, signal="rr")
    names = [layout.names[index] for index in others]
    chosen = {others[position]: signal for position, signal in choose(names, hints).items()}
    rate = hints.rate
    for index, signal in chosen.items():
        if KINDS[signal].is_intervals:  # The heart rate tells what a time column counts in.
            intervals = np.array([each for each in layout.first_numbers(index) if each > 0] or [1])
            rate = 1000 / (float(np.median(intervals)) * ms_per_unit(signal, intervals))
    time = None if time_index is None else TimeColumn.at(layout, time_index, rate)
    return read_columns(layout, chosen, time, hints)


def _time_index(layout: Layout) -> int | None:
    if not layout.has_header:
        filled = [index for index in range(len(layout.names)) if layout.first_values(index)]
        return 0 if len(filled) > 1 and np.all(np.diff(layout.first_numbers(0)) >= 0) else None
    named = (
        index
        for index, name in enumerate(layout.names)
        if TIME_WORDS.intersection(words(name)) or fold(name) in TIME_NAMES
    )
    return next(named, None) if len(layout.names) > 1 else None


def _looks_like_intervals(numbers: list[float]) -> bool:
    """Whether the numbers have the size of heartbeats, and vary more than a waveform's do."""
    if len(numbers) < 2:
        return False
    ms = np.array(numbers) * ms_per_unit("rr", np.array(numbers))
    shortest, longest = KINDS["rr"].typical_range
    in_range = np.mean((ms > shortest) & (ms < longest))
    return bool(in_range > 0.9 and np.median(np.abs(np.diff(ms))) >= LEAST_RR_CHANGE_MS)
