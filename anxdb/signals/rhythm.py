"""Judging a series of beats: where it has gaps, and which intervals are suspect."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from anxdb.arrays import Bools, Floats, Ints
from anxdb.signals.stretches import Problem, Stretch, runs

NEIGHBOURS = 11
SPREAD_NEIGHBOURS = 61

# An interval is a gap if it lacks two beats or more. Left uncorrected, it must also outlast a real pause.
GAP_INTERVALS = 2.5
LONGEST_PAUSE_MS = 2_000
LONGEST_INTERVAL_MS = 3_000

# How far an interval may lie from its neighbours' median: so many median distances, within shares of it.
SUSPECT_SPREADS = 6
SUSPECT_SHARES = (0.2, 0.4)


@dataclass(frozen=True)
class Rhythm:
    """Beats in ms, whether each interval between them was made by correction, and the gaps."""

    times_ms: Ints
    corrected: Bools
    gaps: list[Stretch]


def judge_rhythm(times_ms: Ints, duration_s: float, correct: bool) -> Rhythm:
    """Find the gaps in the first `duration_s` seconds, and if asked, respace suspect beats outside them."""
    if len(times_ms) < 2:
        return Rhythm(times_ms, np.zeros(0, bool), [])
    rr_ms = np.diff(times_ms).astype(np.float64)
    usual_ms = np.minimum(median_filter(rr_ms, NEIGHBOURS, mode="reflect"), LONGEST_INTERVAL_MS)

    # The signal's two ends count as beats, so that a late first beat leaves a gap like any other.
    edges = np.concatenate([[min(0, times_ms[0])], times_ms, [max(1000 * duration_s, times_ms[-1])]])
    around = np.concatenate([usual_ms[:1], usual_ms, usual_ms[-1:]])
    longest = (GAP_INTERVALS * around).clip(0 if correct else LONGEST_PAUSE_MS, LONGEST_INTERVAL_MS)
    gap = np.diff(edges) > longest
    # A window that reaches no further into a gap than the next beat would have come has lost nothing.
    slack = 0.49 * longest[gap]
    spans_s = np.column_stack([edges[:-1][gap] + slack, edges[1:][gap] - slack]) / 1000
    gaps = [Stretch(from_s, to_s, Problem.GAP) for from_s, to_s in spans_s.tolist()]

    if not correct:
        return Rhythm(times_ms, np.zeros(len(rr_ms), bool), gaps)
    return Rhythm(*_respace(times_ms, rr_ms, usual_ms, gap[1:-1]), gaps)


def _respace(times_ms: Ints, rr_ms: Floats, usual_ms: Floats, gap: Bools) -> tuple[Ints, Bools]:
    """Replace each run of suspect intervals with even ones, as many as the rhythm around it would fit.

    That one rule restores a missed beat, drops a false one and centres an ectopic one.
    """
    distance = np.abs(rr_ms - usual_ms)
    spread = median_filter(distance, SPREAD_NEIGHBOURS, mode="reflect")
    limit = (SUSPECT_SPREADS * spread).clip(*np.multiply.outer(SUSPECT_SHARES, usual_ms))
    times, corrected, done = [times_ms[:1]], [], 0
    for first, stop in runs((distance > limit) & ~gap):
        # A deep breath takes the interval as far, but by steps; and a heart can slow at once, by up to half.
        gradual = np.abs(np.diff(rr_ms[max(first - 1, 0) : stop + 1])) <= limit[first]
        ratios = rr_ms[first:stop] / usual_ms[first]
        if gradual.all() or ((ratios > 1) & (ratios < 1.5)).all():
            continue
        # A misplaced beat has two intervals, of which only one may stand out.
        choices = [(first, stop)]
        if stop < len(rr_ms) and not gap[stop]:
            choices.append((first, stop + 1))
        if first > done and not gap[first - 1]:
            choices.append((first - 1, stop))
        _, count, first, stop = min(_refit(times_ms, usual_ms[first], *choice) for choice in choices)
        times.append(times_ms[done + 1 : first + 1])
        times.append(np.rint(np.linspace(times_ms[first], times_ms[stop], count + 1)[1:]).astype(np.int64))
        corrected += [np.zeros(first - done, bool), np.ones(count, bool)]
        done = stop
    times.append(times_ms[done + 1 :])
    return np.concatenate(times), np.concatenate([*corrected, np.zeros(len(rr_ms) - done, bool)])


def _refit(times_ms: Ints, usual_ms: float, first: int, stop: int) -> tuple[float, int, int, int]:
    """How badly even intervals would fill a span (in steps of a tenth of the usual one), and their number."""
    total = times_ms[stop] - times_ms[first]
    count = max(round(total / usual_ms), 1)
    return int(10 * abs(total / count / usual_ms - 1)), count, first, stop
