"""Turning timestamps into a sampling rate, and finding the samples that were dropped."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from anxdb.arrays import Floats
from anxdb.errors import AnxdbError
from anxdb.readers.recording import MAX_SAMPLES

LIKELY_TICKS_S = 1, 0.1, 0.01, 0.001
LAG = 16
ANCHOR_EVERY = 64
MAX_DRIFT_S = 0.05


def round_rates(measured: float) -> Iterable[float]:
    usual = 2 ** round(math.log2(measured)), 50 * round(measured / 50)
    return *sorted(usual, key=lambda rate: abs(rate - measured)), round(measured), round(measured, 1)


class Clock:
    """Follows a file's timestamps a block at a time, keeping only its gaps and an occasional anchor."""

    def __init__(self) -> None:
        self.count = 0
        self.first_s = self._last_s = 0.0
        self._tick_s = self._longest_step_s = 0.0
        self._after_gap: list[np.ndarray] = []
        self._gap_steps_s: list[Floats] = []
        self._anchors_s: list[Floats] = []

    def add(self, times_s: Floats) -> None:
        if not self.count:
            self.first_s = self._last_s = float(times_s[0])
            self._tick_s, self._longest_step_s = _ordinary_steps(times_s[:20_000])
        steps = np.diff(times_s, prepend=self._last_s)
        if steps.min() < -self._longest_step_s:
            raise AnxdbError(
                f"its time goes back by {-steps.min():.6g} s at sample {self.count + steps.argmin() + 1:,}. "
                "If it joins several recordings, split it there."
            )
        gaps = np.flatnonzero(steps > self._longest_step_s)
        self._after_gap.append(self.count + gaps)
        self._gap_steps_s.append(steps[gaps])
        self._anchors_s.append(times_s[-self.count % ANCHOR_EVERY :: ANCHOR_EVERY] - self.first_s)
        self.count += len(times_s)
        self._last_s = float(times_s[-1])

    def rate(self, likely: Callable[[float], Iterable[float]] = round_rates) -> float:
        """The mean rate between gaps, or the first `likely` one that the timestamps cannot tell from it."""
        gap_steps_s = np.concatenate(self._gap_steps_s)
        steps, span_s = self.count - 1 - len(gap_steps_s), self._last_s - self.first_s - gap_steps_s.sum()
        if steps < 1 or span_s <= 0:
            raise AnxdbError(
                "its time never advances, as when a spreadsheet has rounded it. Use the original."
            )
        measured = float(steps / span_s)
        doubt_s = max(self._longest_step_s, self._tick_s * math.sqrt(1 + len(gap_steps_s)))
        fitting = (rate for rate in likely(measured) if rate and abs(steps / rate - span_s) <= doubt_s)
        return float(next(fitting, measured))

    def spread(self, values: Floats, rate: float) -> Floats:
        """`values` at even steps of time, with NaN for each dropped sample. The array is reused."""
        span_s = self._last_s - self.first_s
        if span_s * rate > MAX_SAMPLES:
            raise AnxdbError(
                f"its times span {span_s / 3600:,.0f} hours, past the limit of {MAX_SAMPLES:,} samples. "
                "Look for a wrong timestamp, or split the file."
            )
        after_gap = np.concatenate(self._after_gap)
        # Rounding the running total keeps the errors of many gaps from adding up.
        lost = np.rint(np.cumsum(np.concatenate([[0], *self._gap_steps_s]) * rate - 1) + 1).astype(np.int64)
        # In place and from the end, since a second copy of a long recording would double the memory.
        values.resize(self.count + lost[-1], refcheck=False)
        stop = self.count
        for start, before, after in zip(after_gap[::-1], lost[-2::-1], lost[:0:-1], strict=True):
            values[start + after : stop + after] = values[start:stop]
            values[start + before : start + after] = np.nan
            stop = start
        anchored = np.arange(0, self.count, ANCHOR_EVERY)
        slots = np.append(anchored + lost[np.searchsorted(after_gap, anchored, "right")], len(values) - 1)
        anchors_s = np.concatenate([*self._anchors_s, [span_s]])
        if np.abs(anchors_s - slots / rate).max() <= MAX_DRIFT_S + self._longest_step_s:
            return values
        # The rate wanders, so counting samples would misplace them: interpolate between the anchors.
        wanted = np.interp(np.arange(int(span_s * rate) + 1) / rate, np.maximum.accumulate(anchors_s), slots)
        return np.asarray(np.interp(wanted, np.arange(len(values)), values))


def _ordinary_steps(times_s: Floats) -> tuple[float, float]:
    """What the timestamps are rounded to, and the longest step that means that no sample was lost."""
    steps = np.diff(times_s)
    if not len(steps):
        return 0, 0
    ticks = (tick for tick in LIKELY_TICKS_S if np.abs(steps - np.rint(steps / tick) * tick).max() < 1e-6)
    tick = next(ticks, 0)
    # Taken over several samples, since rounded steps alternate: at 1024 Hz in whole ms, most are 1 ms.
    lag = min(LAG, len(steps) // 4 + 1)
    period = float(np.median(times_s[lag:] - times_s[:-lag])) / lag
    longest = 1.5 * period
    if tick:
        longest = max(longest, (max(math.ceil(period / tick - 0.01), 1) + 0.5) * tick)
    # Steps far too short mean that samples were stamped on arrival, so long ones prove no loss.
    if np.quantile(steps, 0.01) < 0.6 * period - tick or not (period or tick):
        longest = max(longest, 2 * float(np.quantile(steps, 0.99)))
    return tick, longest
