"""Telling from their names which of a file's columns hold ECG, EDA or RR intervals."""

import re
from collections.abc import Sequence

from anxdb.errors import AnxdbError, suggest
from anxdb.readers.recording import SIGNALS, Hints, NoSignalError, Signal
from anxdb.readers.text import fold, words

_NAMES: dict[Signal, re.Pattern[str]] = {
    "ecg": re.compile(r"\b(e[ck]g\d*|electrocardiogram)\b|^(lead |ml)?(i{1,3}|v[1-6]|av[rlf])$"),
    "eda": re.compile(r"\b((eda|gsr)\d*|electrodermal|conductance|skin resistance)\b"),
    "rr": re.compile(r"\b(rri?|r r|ibi|nni?|interbeat)\b"),
}
_DERIVED = {"time", "timestamp", "rate", "hr", "quality", "status", "range", "peaks", "phasic", "tonic"}
_PREFERRED = {"ii", "mlii", "hand", "raw"}


def signal_named(name: str) -> Signal | None:
    """The signal that a column of this name holds."""
    parts = words(name)
    if _DERIVED.intersection(parts):
        return None
    # RR first: `ECG RR` holds intervals.
    return next((signal for signal in reversed(SIGNALS) if _NAMES[signal].search(" ".join(parts))), None)


def choose(names: Sequence[str], hints: Hints, simultaneous: bool = False) -> dict[Signal, int]:
    """The column to read for each signal.

    Where the columns are `simultaneous` leads on one person any will do. Otherwise a tie is refused.
    """
    if hints.column:
        index = find_column(names, hints.column)
        signal = hints.signal or signal_named(names[index])
        if signal is None:
            raise AnxdbError(f"the name {names[index]!r} does not tell what it holds. Pass --signal.")
        return {signal: index}
    held = [signal_named(name) for name in names]
    if hints.signal and held == [None]:
        return {hints.signal: 0}
    # Beside a waveform, a column of intervals repeats its value for each sample.
    wanted = [hints.signal] if hints.signal else [s for s in SIGNALS[:2] if s in held] or [SIGNALS[2]]
    chosen = {}
    for signal in wanted:
        found = [index for index, each in enumerate(held) if each == signal]
        found = [index for index in found if _PREFERRED.intersection(words(names[index]))] or found
        if not found:
            raise no_such_signal(names, hints)
        if len(found) > 1 and not simultaneous:
            raise several_columns(signal, [names[index] for index in found])
        chosen[signal] = found[0]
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


def no_such_signal(names: Sequence[str], hints: Hints) -> NoSignalError:
    wanted = hints.signal.upper() if hints.signal else "ECG or EDA"
    return NoSignalError(
        f"it has no {wanted} column, only {', '.join(filter(None, names))[:300] or 'times'}. "
        "If one of these holds it, pass --column and --signal."
    )


def several_columns(signal: Signal, names: Sequence[str]) -> AnxdbError:
    return AnxdbError(f"it has several {signal.upper()} columns: {', '.join(names)}. Pass --column.")
