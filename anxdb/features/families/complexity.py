"""Fractal dimensions and Lempel-Ziv complexity of the intervals."""

import math

import numpy as np

from anxdb.arrays import Floats, Ints
from anxdb.features.families import Columns, fit_slopes
from anxdb.signals.kernels import kernel

HIGUCHI_LAGS = 10
RADII = 64
# Enough that a cell of the look-up table seldom holds more than one radius.
CELLS = 512


def complexity(rr_ms: Floats, first: Ints, stop: Ints, mean_ms: Floats) -> Columns:
    """Correlation dimension (Grassberger and Procaccia 1983), Higuchi (1988), Katz (1988) and LZC."""
    lengths, pairs = np.empty((len(first), HIGUCHI_LAGS)), np.zeros((len(first), RADII + 1), np.int64)
    katz, phrases, log_step = np.empty((3, len(first)))
    _measure(rr_ms, first, stop, mean_ms, lengths, pairs, log_step, katz, phrases)
    higuchi = -fit_slopes(np.log(np.arange(1.0, HIGUCHI_LAGS + 1)), np.log(lengths))
    closer = pairs[:, :RADII].cumsum(axis=1)
    counts = stop - first
    return {
        "CorrDim": fit_slopes(np.arange(float(RADII)), np.log2(closer)) / log_step,
        "HFD": np.where((lengths > 0).all(axis=1), higuchi, np.nan),
        "KFD": katz,
        "LZC": phrases * np.log2(counts) / counts,
    }


@kernel
def _measure(
    rr_ms: Floats,
    first: Ints,
    stop: Ints,
    mean_ms: Floats,
    lengths: Floats,
    pairs: Ints,
    log_step: Floats,
    katz: Floats,
    phrases: Floats,
) -> None:
    for w in range(len(first)):
        x = rr_ms[first[w] : stop[w]]
        for lag in range(1, HIGUCHI_LAGS + 1):
            lengths[w, lag - 1] = _curve_length(x, lag)
        log_step[w] = _count_pairs_by_radius(x, pairs[w])
        katz[w] = _katz_dimension(x)
        phrases[w] = _lempel_ziv_phrases(x, mean_ms[w])


@kernel
def _curve_length(x: Floats, lag: int) -> float:
    total = 0.0
    for offset in range(lag):
        length, steps = 0.0, 0
        for i in range(offset + lag, len(x), lag):
            length += abs(x[i] - x[i - lag])
            steps += 1
        total += length / steps
    return total * (len(x) - 1) / (lag * lag * lag)


@kernel
def _katz_dimension(x: Floats) -> float:
    length = reach = 0.0
    for i in range(1, len(x)):
        length += abs(x[i] - x[i - 1])
        reach = max(reach, abs(x[i] - x[0]))
    return math.log(len(x) - 1) / math.log(reach / (length / (len(x) - 1)))


@kernel
def _lempel_ziv_phrases(x: Floats, mean: float) -> int:
    """Each phrase is the longest copy of an earlier stretch, plus one new symbol (Lempel and Ziv 1976)."""
    phrases = place = 0
    while place < len(x):
        longest = 0
        for source in range(place):
            length = 0
            while place + length < len(x) and (x[source + length] > mean) == (x[place + length] > mean):
                length += 1
            longest = max(longest, length)
        place += longest + 1
        phrases += 1
    return phrases


@kernel
def _count_pairs_by_radius(x: Floats, pairs: Ints) -> float:
    """Count pairs of Poincare points under the first radius that exceeds their distance.

    The radii are NeuroKit's, a geometric series set by the largest distance. Returns log2 of their ratio.
    """
    points = len(x) - 1
    distances = np.zeros(points)
    for i in range(points):
        for j in range(i):
            distances[j] = max(distances[j], _squared_distance(x, i, j))
    diameter = 0.0
    for squared in distances:
        diameter = max(diameter, squared)
    diameter = math.sqrt(diameter)

    low, high = math.log2(1 + 0.025 * diameter), math.log2(1 + 0.5 * diameter)
    step = (high - low) / (RADII - 1)
    radii = np.zeros(RADII + 1)
    for k in range(RADII):
        radii[k] = math.exp2((k * step + low if k < RADII - 1 else high) - 1)
    radii[RADII] = math.inf

    cells_a_ms = CELLS / radii[RADII - 1]
    passed = np.zeros(CELLS + 2, np.uint8)
    for k in range(RADII):
        passed[int(radii[k] * cells_a_ms) + 1] += 1
    for cell in range(CELLS + 1):
        passed[cell + 1] += passed[cell]

    for i in range(points):
        for j in range(i):
            distances[j] = math.sqrt(_squared_distance(x, i, j))
        for j in range(i):
            k = passed[np.uint32(min(distances[j] * cells_a_ms, CELLS + 1.0))]
            while distances[j] >= radii[k]:
                k += 1
            pairs[k] += 1
    return step


@kernel
def _squared_distance(x: Floats, i: int, j: int) -> float:
    across, up = x[i] - x[j], x[i + 1] - x[j + 1]
    return across * across + up * up  # type: ignore[no-any-return]
