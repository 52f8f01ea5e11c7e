"""Heart rate variability in sliding windows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from anxdb.arrays import Floats, Ints
from anxdb.errors import AnxdbError
from anxdb.features.families.complexity import complexity
from anxdb.features.families.entropy import entropy
from anxdb.features.families.fluctuation import fluctuation
from anxdb.features.families.recurrence import recurrence
from anxdb.features.families.spectrum import spectrum
from anxdb.features.families.successive import successive
from anxdb.features.families.time_domain import time_domain
from anxdb.features.hrv_definitions import HRV_NAMES
from anxdb.features.inputs import Trace
from anxdb.features.recipe import FeatureRecipe
from anxdb.features.windows import (
    Findings,
    MeasuredWindows,
    batches,
    first_at_or_after,
    outside,
    shifted,
    window_starts,
)
from anxdb.signals.beats import POSSIBLE_BPM, Beats
from anxdb.signals.rhythm import LONGEST_INTERVAL_MS, Rhythm, judge_rhythm
from anxdb.signals.sampling import one_row
from anxdb.signals.stretches import Problem, Stretch

if TYPE_CHECKING:
    import pandas as pd

FEWEST_INTERVALS = 3


def hrv_features(
    beats: ArrayLike,
    window: float = 60,
    shift: float = 15,
    correct: bool = True,
    *,
    duration: float | None = None,
) -> "pd.DataFrame":
    """A row for each window: `start_s`, `usable`, the features, `problem`, `coverage`, `corrected_share`.

    `beats` are times in ms, as from `find_beats`. A window starts at a multiple of `shift` seconds and holds
    the beats in [start, start + window). One that spans a gap is unusable, and its features are NaN.
    With `correct=False`, suspect beats are left in, and the values equal NeuroKit's.

    Windows are made up to `duration` seconds: by default, until the beat after the last was due.
    """
    settings = {"window": window, "shift": shift, "correct_beats": correct}
    recipe = FeatureRecipe.checked(settings, "hrv_features")
    times_ms = _checked_beats(beats)
    if duration is None:
        due_ms = (
            times_ms[-1] + min(np.diff(times_ms)[-5:].max(), LONGEST_INTERVAL_MS) if times_ms[1:].size else 0
        )
        duration = due_ms / 1000
    elif not 0 <= duration < np.inf:
        raise AnxdbError(f"The duration must be the recording's length in seconds, not {duration}.")
    starts_s = window_starts(duration, recipe.window, recipe.shift)
    measured = measure_hrv(Beats(times_ms, []), duration, starts_s, recipe)
    return measured.frame(starts_s, HRV_NAMES)


def _checked_beats(beats: ArrayLike) -> Ints:
    times = one_row(beats, "The beats")
    if not (np.abs(times) < 2**53).all():
        raise AnxdbError("The beats include NaN or infinity. Leave those out: gaps are found from the rest.")
    times_ms = np.rint(times).astype(np.int64)
    intervals = np.diff(times_ms)
    if len(intervals) and (intervals.min() <= 0 or np.median(intervals) < 5):
        raise AnxdbError(
            "The beats must be rising times in ms, such as 412, 1230, 2041. "
            "Multiply seconds by 1000, and take the cumulative sum of RR intervals."
        )
    return times_ms


@dataclass(frozen=True)
class AnalysedBeats:
    """The uncorrected beats of an ECG or a list of intervals, on their activity's clock."""

    beats: Beats
    duration_s: float
    recipe: FeatureRecipe

    @classmethod
    def of(cls, beats: Beats, trace: Trace, duration_s: float, recipe: FeatureRecipe) -> Self:
        """From the beats of a trace, on its own clock."""
        times_ms = beats.times_ms + round(1000 * trace.start_s)
        times_ms = times_ms[(times_ms >= 0) & (times_ms <= 1000 * duration_s)]
        unusable = shifted(beats.unusable + outside(trace), trace.start_s)
        return cls(Beats(times_ms, unusable, beats.warning), duration_s, recipe)

    @property
    def warning(self) -> str | None:
        return self.beats.warning

    def measure(self, starts_s: Floats) -> MeasuredWindows:
        return measure_hrv(self.beats, self.duration_s, starts_s, self.recipe)

    def rhythm(self) -> Rhythm:
        """The beats as the recipe corrects them."""
        return judge_rhythm(self.beats.times_ms, self.duration_s, self.recipe.correct_beats)

    def findings(self) -> Findings:
        times_ms, rhythm = self.beats.times_ms, self.rhythm()
        # A beat is suspect if the interval that it ends was respaced.
        suspect = ~np.isin(times_ms, rhythm.times_ms) | np.isin(
            times_ms, rhythm.times_ms[1:][rhythm.corrected]
        )
        return Findings(times_ms / 1000, suspect, self.beats.unusable + rhythm.gaps)


def measure_hrv(beats: Beats, duration_s: float, starts_s: Floats, recipe: FeatureRecipe) -> MeasuredWindows:
    """Quality and features of the windows that start at `starts_s`, on the clock of the beats."""
    rhythm = judge_rhythm(beats.times_ms, duration_s, recipe.correct_beats)
    times_ms, unusable = rhythm.times_ms, beats.unusable + rhythm.gaps
    if len(times_ms) <= FEWEST_INTERVALS:
        unusable.append(Stretch(-np.inf, np.inf, Problem.FEW_BEATS))
    measured = MeasuredWindows.judged(starts_s, recipe.window, unusable, len(HRV_NAMES))
    corrected_share = measured.more_quality["corrected_share"] = np.full(len(starts_s), np.nan)
    if len(times_ms) <= FEWEST_INTERVALS:
        return measured

    first = np.searchsorted(times_ms, first_at_or_after(starts_s, 1000)).clip(max=len(times_ms) - 1)
    stop = np.maximum(np.searchsorted(times_ms, first_at_or_after(starts_s + recipe.window, 1000)) - 1, first)
    corrected = np.append(0, rhythm.corrected.cumsum())
    with np.errstate(all="ignore"):
        corrected_share[:] = (corrected[stop] - corrected[first]) / (stop - first)
        bpm = 60_000 * (stop - first) / (times_ms[stop] - times_ms[first])
    measured.reject(stop - first < FEWEST_INTERVALS, Problem.FEW_BEATS)
    measured.reject((bpm < POSSIBLE_BPM[0]) | (bpm > POSSIBLE_BPM[1]), Problem.WRONG_RATE)
    measured.reject(corrected_share > recipe.max_corrected_share, Problem.CORRECTED)

    # Through seconds and back, as in NeuroKit. That leaves some intervals a hair off a whole number, which
    # decides whether a difference of exactly 50 ms counts towards pNN50.
    rr_ms = np.diff(times_ms) / 1000 * 1000
    usable = np.flatnonzero(measured.usable)
    for batch in batches(len(usable), 2 * recipe.window):
        rows = usable[batch]
        # At a short shift, neighbouring windows often hold the very same beats.
        new = (np.diff(first[rows], prepend=-1) != 0) | (np.diff(stop[rows], prepend=-1) != 0)
        low, high = first[rows[0]], stop[rows[-1]]
        values = _all_families(rr_ms[low:high], first[rows[new]] - low, stop[rows[new]] - low)
        measured.values[:, rows] = values[:, new.cumsum() - 1]
    return measured


def _all_families(rr_ms: Floats, first: Ints, stop: Ints) -> Floats:
    with np.errstate(all="ignore"):
        columns = time_domain(rr_ms, first, stop)
        for family in (successive, spectrum, fluctuation, recurrence):
            columns |= family(rr_ms, first, stop)
        columns |= entropy(rr_ms, first, stop, columns["SDNN"].copy())
        columns |= complexity(rr_ms, first, stop, columns["MeanNN"].copy())
        columns["CVSD"] = columns["RMSSD"] / columns["MeanNN"]
        columns["SDRMSSD"] = columns["SDNN"] / columns["RMSSD"]
    values = np.array([columns[name] for name in HRV_NAMES])
    values[np.isinf(values)] = np.nan
    return values
