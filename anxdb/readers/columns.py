"""Reading chosen columns of a table, against its time column if it has one."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa

from anxdb.arrays import Floats
from anxdb.errors import AnxdbError, Option
from anxdb.features.definitions import KINDS
from anxdb.readers.blocks import read_blocks, to_floats
from anxdb.readers.clock import Clock, round_rates
from anxdb.readers.layout import NUMBER, Layout
from anxdb.readers.recording import MAX_SAMPLES, Hints, Recording
from anxdb.readers.text import words
from anxdb.readers.units import abbreviate, ms_per_unit, unit_in_name

SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0}
UNIX_SECONDS = 6e8, 4e9  # 1989 to 2096
UNIX_EPOCH = datetime.fromtimestamp(0, UTC)
LONGEST_RR_DELAY_MS = 2000

_DATED = re.compile(r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(?P<zone>Z|[+-]\d\d:?\d\d)?")
_CLOCK_ONLY = re.compile(r"\d\d:\d\d:\d\d(\.\d+)?")


@dataclass(frozen=True)
class TimeColumn:
    """A column of numbers of `seconds` each, or of text. Its times count from `epoch`, if that is known."""

    index: int
    epoch: datetime | None
    seconds: float | None = None

    @classmethod
    def at(cls, layout: Layout, index: int, rate: float | None) -> "TimeColumn | None":
        """Interpret the column. One that cannot be read is passed over if the `rate` is known."""
        name, first = layout.names[index], next(iter(layout.first_values(index)), "")
        if not first:
            return None
        if dated := _DATED.fullmatch(first):
            return cls(index, UNIX_EPOCH if dated["zone"] else UNIX_EPOCH.replace(tzinfo=None))
        if _CLOCK_ONLY.fullmatch(first):
            return cls(index, None)
        if not NUMBER.fullmatch(first):
            if rate:
                return None
            raise AnxdbError(
                f"{name} holds {first!r}, which is not a time like 2025-03-14 09:30:00.125 (a spreadsheet "
                "may have shortened it). Import the original export.",
                Option("rate", when="If you do not have it"),
            )
        numbers = layout.first_numbers(index)
        for seconds in (1, 1e-3, 1e-6, 1e-9):
            if UNIX_SECONDS[0] < numbers[0] * seconds < UNIX_SECONDS[1]:
                return cls(index, UNIX_EPOCH, seconds)
        for unit in map(abbreviate, [layout.units[index], *words(name)]):
            if unit in SECONDS_IN:
                return cls(index, None, SECONDS_IN[unit])
        step = float(np.median(np.diff(numbers))) if len(numbers) > 1 else 0
        if step < 0.5:
            return cls(index, None, 1)
        if rate:
            fitting = (seconds for seconds in (1, 1e-3) if abs(step * seconds * rate - 1) < 0.3)
            return cls(index, None, next(fitting, 1 / (rate * step)))
        raise AnxdbError(
            f"{name} could count seconds, milliseconds or samples, so the sampling rate is unknown.",
            Option("rate"),
            f"Or rename the column {name}_s or {name}_ms.",
        )

    def to_seconds(self, column: Floats | pa.Array) -> Floats:
        if self.seconds:
            return column * self.seconds
        import pyarrow.compute as compute

        text = compute.replace_substring(compute.utf8_trim_whitespace(column), "/", "-")
        if self.epoch is None:
            text = compute.binary_join_element_wise("1970-01-01", text, " ")
        zone = "UTC" if self.epoch and self.epoch.tzinfo else None
        try:
            return (
                to_floats(text.cast(pa.timestamp("ns", zone)).cast(pa.int64()).cast(pa.float64(), safe=False))
                / 1e9
            )
        except pa.ArrowInvalid as error:
            raise AnxdbError(f"its times are not all written alike ({str(error)[:90]}).") from None

    def instant(self, seconds: float) -> datetime | None:
        return self.epoch and self.epoch + timedelta(seconds=seconds)


def read_columns(
    layout: Layout,
    chosen: Mapping[int, str],
    time: TimeColumn | None,
    hints: Hints,
    likely_rates: Callable[[float], Iterable[float]] = round_rates,
) -> list[Recording]:
    """A recording for each chosen column, all in one pass over the file."""
    types = dict.fromkeys(chosen, pa.float64())
    if time:
        types[time.index] = pa.float64() if time.seconds else pa.string()
    stores = {index: np.empty(0) for index in chosen}
    clock, beat_times_s = Clock(), []
    for block in read_blocks(layout, types):
        values = {index: block[index] for index in chosen}
        if time:
            times_s = time.to_seconds(block[time.index])
            timed = np.isfinite(times_s)
            if not timed.all():
                times_s, values = times_s[timed], {index: each[timed] for index, each in values.items()}
            if any(KINDS[signal].is_intervals for signal in chosen.values()):
                beat_times_s.append(times_s)
            elif len(times_s):
                clock.add(times_s)
        for index, store in stores.items():
            # Grown in place, where joining the blocks would hold every sample twice.
            filled = len(store)
            store.resize(filled + len(values[index]), refcheck=False)
            store[filled:] = values[index]
            if len(store) > MAX_SAMPLES:
                raise AnxdbError(f"it has over {MAX_SAMPLES:,} samples, the limit. Split it.")
    recordings = []
    for index, signal in chosen.items():
        samples, name = stores.pop(index), layout.names[index]
        unit = layout.units[index] or unit_in_name(name, signal)
        if time is None or not len(samples):
            recordings.append(Recording(signal, _without_padding(samples), name, unit=unit))
        elif KINDS[signal].is_intervals:
            times_s = np.concatenate(beat_times_s)
            intervals, start = _with_missing_time(signal, samples, times_s), time.instant(float(times_s[0]))
            recordings.append(Recording(signal, intervals, name, unit=unit, start=start))
        else:
            rate = clock.rate(lambda measured: [hints.rate or 0, *likely_rates(measured)])
            start = time.instant(clock.first_s)
            recordings.append(Recording(signal, clock.spread(samples, rate), name, rate, unit, start))
    return recordings


def _without_padding(values: Floats) -> Floats:
    """Drop the empty rows that end a column."""
    if not len(values) or not np.isnan(values[-1]):
        return values
    return values[: len(values) - int(np.isnan(values[::-1]).argmin())]


def _with_missing_time(signal: str, intervals: Floats, times_s: Floats) -> Floats:
    """Keep the time that passed where beats are missing, as one long interval."""
    known, scale = intervals > 0, ms_per_unit(signal, intervals)
    intervals, times_s = intervals[known], times_s[known]
    unexplained_ms = np.diff(times_s) * 1000 - intervals[1:] * scale
    late = np.flatnonzero(unexplained_ms > LONGEST_RR_DELAY_MS)
    return np.insert(intervals, late + 1, unexplained_ms[late] / scale)
