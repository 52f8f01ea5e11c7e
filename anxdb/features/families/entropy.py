"""How predictable the intervals are: entropies with templates of two, and a tolerance of 0.2 SD."""

import math

import numpy as np

from anxdb.arrays import Floats, Ints
from anxdb.features.families import Columns
from anxdb.signals.kernels import kernel, vector_kernel

TOLERANCE_SDS = 0.2
INTERVALS_A_SCALE = 12


def entropy(rr_ms: Floats, first: Ints, stop: Ints, sd_ms: Floats) -> Columns:
    """Approximate, sample and fuzzy entropy, and three multiscale summaries of sample entropy."""
    scales = max((stop - first).max() // INTERVALS_A_SCALE - 1, 1)
    single, curves = np.empty((3, len(first))), np.full((3, len(first), scales), np.nan)
    _measure(rr_ms, first, stop, TOLERANCE_SDS * sd_ms, single, curves)
    names = ("ApEn", "SampEn", "FuzzyEn", "MSEn", "CMSEn", "RCMSEn")
    return dict(zip(names, [*single, *_mean_areas(curves)], strict=True))


def _mean_areas(curves: Floats) -> Floats:
    """Trapezoid area under each curve's finite points, over their number."""
    finite = np.isfinite(curves)
    running = finite.cumsum(axis=-1)
    count = running[..., -1:]
    weights = 1 - (running == 1) / 2 - (running == count) / 2
    areas: Floats = np.vecdot(np.where(finite, curves, 0.0), weights) / count[..., 0]
    return areas


@kernel
def _measure(
    rr_ms: Floats, first: Ints, stop: Ints, tolerances_ms: Floats, single: Floats, curves: Floats
) -> None:
    coarse = np.zeros(len(rr_ms))
    for w in range(len(first)):
        x, tolerance = rr_ms[first[w] : stop[w]], tolerances_ms[w]
        single[0, w], single[1, w] = _approximate_and_sample_entropy(x, tolerance)
        single[2, w] = _fuzzy_entropy(x, tolerance)
        for scale in range(1, len(x) // INTERVALS_A_SCALE):
            if scale == 1:
                curves[0, w, 0] = curves[1, w, 0] = curves[2, w, 0] = single[1, w]
                continue
            series = coarse[: len(x) // scale]
            curves[0, w, scale - 1] = _entropy_of_block_means(x, scale, tolerance, series)
            curves[1, w, scale - 1], curves[2, w, scale - 1] = _composite(x, scale, tolerance, series)


@kernel
def _matches(x: Floats, i: int, others: Floats, tolerance: float) -> tuple[int, int]:
    """How many triples of `others` match the one at x[i] in their first two places, and in all three."""
    a, b, c = x[i], x[i + 1], x[i + 2]
    twos = threes = 0
    for j in range(len(others) - 2):
        close = (abs(others[j] - a) <= tolerance) & (abs(others[j + 1] - b) <= tolerance)
        twos += close
        threes += close & (abs(others[j + 2] - c) <= tolerance)
    return twos, threes


@kernel
def _matching_pairs(x: Floats, tolerance: float) -> tuple[int, int]:
    twos = threes = 0
    for i in range(len(x) - 3):
        two, three = _matches(x, i, x[i + 1 :], tolerance)
        twos += two
        threes += three
    return twos, threes


@kernel
def _approximate_and_sample_entropy(x: Floats, tolerance: float) -> tuple[float, float]:
    """Pincus (1991) counts each template's match with itself; Richman and Moorman (2000) do not."""
    triples = len(x) - 2
    log_twos = log_threes = 0.0
    twos = threes = 0
    like_last = 1
    for i in range(triples):
        two, three = _matches(x, i, x, tolerance)
        twos += two - 1
        threes += three - 1
        # The last pair starts no triple, so only approximate entropy sees it.
        last = (abs(x[i] - x[-2]) <= tolerance) & (abs(x[i + 1] - x[-1]) <= tolerance)
        like_last += last
        log_twos += math.log(two + last)
        log_threes += math.log(three)
    phi_two = (log_twos + math.log(like_last)) / (triples + 1) - math.log(triples + 1)
    phi_three = log_threes / triples - math.log(triples)
    return abs(phi_two - phi_three), math.log(twos / threes)


@kernel
def _entropy_of_block_means(x: Floats, scale: int, tolerance: float, series: Floats) -> float:
    """Costa, Goldberger and Peng (2002)."""
    for i in range(len(series)):
        total = 0.0
        for j in range(scale):
            total += x[i * scale + j]
        series[i] = total / scale
    twos, threes = _matching_pairs(series, tolerance)
    return math.log(twos / threes)


@kernel
def _composite(x: Floats, scale: int, tolerance: float, series: Floats) -> tuple[float, float]:
    """Over the series of every `scale`-th interval: the mean entropy, and that of the pooled matches."""
    total = 0.0
    defined = all_twos = all_threes = 0
    for offset in range(scale):
        for i in range(len(series)):
            series[i] = x[offset + i * scale]
        twos, threes = _matching_pairs(series, tolerance)
        all_twos += twos
        all_threes += threes
        if threes:
            total += math.log(twos / threes)
            defined += 1
    return total / defined, math.log(all_twos / all_threes)


@vector_kernel
def _fuzzy_entropy(x: Floats, tolerance: float) -> float:
    """Chen et al. (2007), with similarity exp(-distance / tolerance).

    exp(-|a - b|) is the smaller of e^a / e^b and its inverse, so no pair needs an exponential of its own.
    """
    triples = len(x) - 2
    powers = np.zeros((8, triples))
    for i in range(triples):
        mean = (x[i] + x[i + 1] + x[i + 2]) / 3
        powers[0, i] = math.exp((x[i + 1] - x[i]) / 2 / tolerance)
        powers[2, i] = math.exp((x[i] - mean) / tolerance)
        powers[4, i] = math.exp((x[i + 1] - mean) / tolerance)
        powers[6, i] = 1 / (powers[2, i] * powers[4, i])
        for row in range(0, 8, 2):
            powers[row + 1, i] = 1 / powers[row, i]
    twos = threes = 0.0
    for i in range(triples):
        for j in range(i):
            twos += _likeness(powers, 0, i, j)
            likeness = min(_likeness(powers, 2, i, j), _likeness(powers, 4, i, j))
            threes += min(likeness, _likeness(powers, 6, i, j))
    return math.log(twos / threes)


@vector_kernel
def _likeness(powers: Floats, row: int, i: int, j: int) -> float:
    up, down = powers[row, i] * powers[row + 1, j], powers[row + 1, i] * powers[row, j]
    return up if up < down else down  # type: ignore[no-any-return]
