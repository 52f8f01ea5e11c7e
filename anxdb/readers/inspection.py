"""Saying what a signal file holds, without importing it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from anxdb.paths import PathLike
from anxdb.readers.signal_files import checked_hints, read_signals


@dataclass(frozen=True)
class SignalSummary:
    """One signal of a file. A `start` that states no time zone is as it is written."""

    signal: str
    rate: float | None
    unit: str | None
    duration_s: float
    start: datetime | None
    column: str
    device: str | None
    gaps: int
    missing_s: float


def inspect(
    file: PathLike,
    *,
    signal: str | None = None,
    column: str | None = None,
    rate: float | None = None,
    unit: str | None = None,
) -> list[SignalSummary]:
    """Say what a signal file holds. It needs no study.

    Parameters
    ----------
    file : in any format that can be imported.
    signal, column, rate, unit : as for `Study.import_signal`.

    Examples
    --------
    >>> anxdb.inspect("Session1_Shimmer_B64E_Calibrated_SD.csv")
    """
    summaries = []
    for each in read_signals(Path(file), checked_hints(signal, column, rate, unit)):
        gaps_s = [length_s for _, length_s in each.gaps()]
        source = each.start, each.column, each.device
        summaries.append(
            SignalSummary(
                each.signal, each.rate, each.unit, each.duration_s, *source, len(gaps_s), sum(gaps_s)
            )
        )
    return summaries
