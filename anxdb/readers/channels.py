"""Telling from their names which of a file's columns hold which kind of signal."""

import re
from collections.abc import Sequence
from dataclasses import replace

from anxdb.errors import AnxdbError, Option, suggest
from anxdb.features.definitions import KINDS
from anxdb.readers.recording import Hints, NoSignalError
from anxdb.readers.text import fold, words

_DERIVED = {"time", "timestamp", "rate", "hr", "quality", "status", "range", "peaks", "phasic", "tonic"}
_PREFERRED = {"ii", "mlii", "hand", "raw"}


def signal_named(name: str) -> str | None:
    """The signal that a column of this name holds."""
    parts = words(name)
    if _DERIVED.intersection(parts):
        return None
    # Intervals first: `ECG RR` holds intervals.
    kinds = sorted(KINDS.values(), key=lambda kind: (not kind.is_intervals, -kind.rank))
    return next((kind.name for kind in kinds if re.search(kind.column_pattern, " ".join(parts))), None)


def choose(names: Sequence[str], hints: Hints, simultaneous: bool = False) -> dict[int, str]:
    """The columns to read, each with its signal. A signal that has several axes has theirs, in order.

    Where the columns are `simultaneous` leads on one person any will do. Otherwise a tie is refused.
    """
    if hints.column:
        index = find_column(names, hints.column)
        signal = hints.signal or signal_named(names[index])
        if signal is None:
            raise AnxdbError(f"the name {names[index]!r} does not tell what it holds.", Option("signal"))
        return {index: signal}
    held = [signal_named(name) for name in names]
    if hints.signal and held == [None]:
        return {0: hints.signal}
    present = [kind for kind in KINDS.values() if kind.name in held]
    # Beside a waveform, a column of intervals repeats its value for each sample.
    wanted = (
        [KINDS[hints.signal]]
        if hints.signal
        else [each for each in present if not each.is_intervals] or present
    )
    if not wanted:
        raise no_such_signal(names, hints)
    chosen = {}
    for kind in wanted:
        for axis in kind.axes or [None]:
            found = [
                i for i, each in enumerate(held) if each == kind.name and axis in (None, *words(names[i]))
            ]
            found = [index for index in found if _PREFERRED.intersection(words(names[index]))] or found
            if not found:
                raise no_such_signal(names, replace(hints, signal=kind.name), axis)
            if len(found) > 1 and not simultaneous:
                raise several_columns(kind.name, [names[index] for index in found])
            chosen[found[0]] = kind.name
    return chosen


def find_column(names: Sequence[str], wanted: str) -> int:
    """The position of the one column called `wanted`."""
    found = [index for index, name in enumerate(names) if name == wanted] or [
        index for index, name in enumerate(names) if fold(name) == fold(wanted)
    ]
    if not found:
        raise AnxdbError(f"it has no column {wanted!r}. {suggest(wanted, filter(None, names))}")
    if len(found) > 1:
        raise AnxdbError(f"it has {len(found)} columns called {wanted!r}. Rename all but one.")
    return found[0]


def no_such_signal(names: Sequence[str], hints: Hints, axis: str | None = None) -> NoSignalError:
    waveforms = " or ".join(kind.title for kind in KINDS.values() if not kind.is_intervals)
    wanted = f"{hints.signal.upper()} {axis or ''}".strip() if hints.signal else waveforms
    return NoSignalError(
        f"it has no {wanted} column, only {', '.join(filter(None, names))[:300] or 'times'}.",
        Option("column", when="If one of these holds it", also=("signal",)),
    )


def several_columns(signal: str, names: Sequence[str]) -> AnxdbError:
    return AnxdbError(f"it has several {signal.upper()} columns: {', '.join(names)}.", Option("column"))
