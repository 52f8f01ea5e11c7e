"""A recording as lanes of a plot, at any zoom, with about a point for each pixel."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anxdb.db.placement import Span
from anxdb.db.samples import read_samples
from anxdb.features.inputs import Trace
from anxdb.features.recipe import FeatureRecipe
from anxdb.features.table import trace_beats, trace_conductance
from anxdb.signals.kernels import Floats, Samples
from anxdb.signals.rhythm import LONGEST_INTERVAL_MS, judge_rhythm
from anxdb.signals.stretches import Problem, Stretch
from anxdb.stages.activity_signals import reading

# A survey keeps the extremes of each block of samples, from which wide views are drawn without the file.
BLOCK = 128
SURVEYS_KEPT = 16
PIXELS_A_BEAT = 6
# The share of pixels at each extreme that may leave the lane, so that one artefact cannot flatten the rest.
CLIPPED_PERCENT = 1
# A lane spans at least this much, so that a quiet signal does not look like noise.
NARROWEST_US = 0.2
NARROWEST_BPM = 20

Lane = dict[str, Any]


@dataclass(frozen=True)
class Source:
    """All that a recording's survey depends on."""

    path: Path
    signal: str
    rate: float | None
    unit: str
    duration_s: float
    excluded: tuple[Span, ...]
    recipe: FeatureRecipe


@dataclass(frozen=True)
class Survey:
    """What was found in a whole recording. Events are beats or responses' peaks: rows of (seconds, value)."""

    lows: Samples
    highs: Samples
    events: Floats
    suspect: NDArray[np.bool_]
    unusable: list[Stretch]


@dataclass(frozen=True)
class View:
    """The seconds that are showing, on a time axis at whose `start_s` the recording begins."""

    from_s: float
    to_s: float
    pixels: int
    start_s: float

    @property
    def own_span(self) -> Span:
        return self.from_s - self.start_s, self.to_s - self.start_s

    def holds(self, times_s: Floats) -> NDArray[np.bool_]:
        return (times_s >= self.own_span[0]) & (times_s <= self.own_span[1])

    def place(self, times_s: Any) -> list[Any]:
        """Times of the recording, as times of the axis."""
        return list(np.round(np.add(times_s, self.start_s), 4).tolist())


def lanes_of(source: Source, view: View) -> list[Lane]:
    """The samples with their beats or responses, and the heart rate where there are beats."""
    found = survey(source)
    lanes = [] if source.rate is None else [_sample_lane(source, source.rate, found, view)]
    if source.signal != "eda":
        lanes.append(_heart_rate_lane(found, view))
    from_s, to_s = view.own_span
    # An exclusion leaves a gap in the beats, which is no fault of the recording.
    excused = [
        (low - LONGEST_INTERVAL_MS / 1000, high + LONGEST_INTERVAL_MS / 1000) for low, high in source.excluded
    ]
    unusable = [
        each
        for each in found.unusable
        if each.to_s > from_s and each.from_s < to_s
        if each.problem is not Problem.GAP
        or not any(low < each.from_s < each.to_s < high for low, high in excused)
    ]
    stretches = {
        "unusable": [[*view.place(each[:2]), each.problem] for each in unusable],
        "excluded": view.place(source.excluded),
    }
    return [lane | stretches for lane in lanes]


@lru_cache(SURVEYS_KEPT)
def survey(source: Source) -> Survey:
    """Analyse a whole recording as extraction would. Stored files never change, so this can be kept."""
    with reading(source.path):
        samples = read_samples(source.path)
    trace = Trace(source.signal, samples, source.rate, 0.0, source.excluded)
    if source.signal == "eda":
        conductance = trace_conductance(trace, source.recipe)
        times_s, unusable = conductance.responses.peak_s, conductance.unusable
        suspect = np.zeros(len(times_s), bool)
    else:
        beats = trace_beats(trace, source.duration_s + 0.001)
        rhythm = judge_rhythm(beats.times_ms, source.duration_s, correct=True)
        times_s, unusable = beats.times_ms / 1000, beats.unusable + rhythm.gaps
        # A beat is suspect if the interval that it ends was respaced.
        respaced = rhythm.times_ms[1:][rhythm.corrected]
        suspect = ~np.isin(beats.times_ms, rhythm.times_ms) | np.isin(beats.times_ms, respaced)
    values = samples[np.rint(times_s * (source.rate or 0)).astype(int).clip(0, len(samples) - 1)]
    inside = [
        Stretch(max(from_s, 0), min(to_s, source.duration_s), problem)
        for from_s, to_s, problem in unusable
        if problem is not Problem.EXCLUDED and to_s > 0 and from_s < source.duration_s
    ]
    return Survey(*_extremes(samples, samples, BLOCK), np.column_stack([times_s, values]), suspect, inside)


def _sample_lane(source: Source, rate: float, found: Survey, view: View) -> Lane:
    first, stop = max(math.floor(view.own_span[0] * rate), 0), max(math.ceil(view.own_span[1] * rate) + 1, 0)
    step = max(round((view.to_s - view.from_s) * rate / view.pixels), 1)
    if step >= 2 * BLOCK:
        blocks = slice(first // BLOCK, stop // BLOCK + 1)
        lows, highs = _extremes(found.lows[blocks], found.highs[blocks], step // BLOCK)
        first, step = first // BLOCK * BLOCK, step // BLOCK * BLOCK
    else:
        with reading(source.path):
            samples = read_samples(source.path, first, stop)
        lows, highs = _extremes(samples, samples, step)
    times_s = (first + step * np.arange(len(lows)) + (step - 1) / 2) / rate
    shown = view.holds(found.events[:, 0])
    if source.signal == "ecg" and shown.sum() * PIXELS_A_BEAT > view.pixels:
        shown[:] = False
    title = f"{source.signal.upper()}, {source.unit}".replace("uS", "µS")
    marks, suspect = found.events[shown & ~found.suspect], found.events[shown & found.suspect]
    clipped = CLIPPED_PERCENT if source.signal == "ecg" and not shown.any() else 0
    limits = _limits(lows, highs, NARROWEST_US if source.signal == "eda" else 0, clipped)
    return {"title": title, "range": limits, **_points(view, times_s, lows, highs, marks, suspect)}


def _heart_rate_lane(found: Survey, view: View) -> Lane:
    beats_s = found.events[:, 0]
    times_s, bpm, suspect = beats_s[1:], 60 / np.diff(beats_s), found.suspect[1:]
    # An interval across an unusable stretch is no heartbeat's.
    broken = np.searchsorted(beats_s, [(each.from_s + each.to_s) / 2 for each in found.unusable]) - 1
    bpm[broken[(broken >= 0) & (broken < len(bpm))]] = np.nan
    first, stop = np.searchsorted(times_s, view.own_span)
    near = slice(max(first - 1, 0), stop + 1)
    step = max(int(stop - first) // view.pixels, 1)
    points, shown = np.column_stack([times_s, bpm]), view.holds(times_s)
    marks = points[shown & ~suspect & (shown.sum() * PIXELS_A_BEAT <= view.pixels)]
    lows, highs = _extremes(bpm[near], bpm[near], step)
    drawn = _points(view, times_s[near][::step], lows, highs, marks, points[shown & suspect])
    return {"title": "Heart rate, bpm", "range": _limits(lows, highs, NARROWEST_BPM), **drawn}


def _limits(lows: Samples, highs: Samples, narrowest: float, clipped_percent: float = 0) -> Span:
    if np.isnan(lows).all():
        return 0, 1
    low = float(np.nanpercentile(lows, clipped_percent))
    high = float(np.nanpercentile(highs, 100 - clipped_percent))
    margin = max(narrowest - (high - low), 0) / 2 if low < high else 1
    return low - margin, high + margin


def _points(
    view: View, times_s: Floats, lows: Samples, highs: Samples, marks: Floats, suspect: Floats
) -> Lane:
    def pairs(rows: Floats) -> list[tuple[float, float]]:
        rows = rows[~np.isnan(rows[:, 1])]
        return list(zip(view.place(rows[:, 0]), rows[:, 1].tolist(), strict=True))

    return {
        "times": view.place(times_s),
        "lows": _nullable(lows),
        "highs": _nullable(highs),
        "marks": pairs(marks),
        "suspect": pairs(suspect),
    }


def _extremes(lows: Samples, highs: Samples, step: int) -> tuple[Samples, Samples]:
    """The least and greatest of each `step` values, which are NaN only where all of them are."""
    starts = np.arange(0, len(lows), step)
    return np.fmin.reduceat(lows, starts), np.fmax.reduceat(highs, starts)


def _nullable(values: Samples) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]
