"""Intervals for an AUROC or a recall, where people are the unit and each gives many windows.

Both are shares: of pairs of windows that are rightly ordered, or of windows that are rightly called. A
share's variance gives the number of independent trials that it is worth (Korn and Graubard 1998), and the
interval is Wilson's (1927) for so many trials, which has width even at 0 and 1.

`dependence`, from 0 to 1, is how far the labels that were tested also trained the other folds' models.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from anxdb.arrays import Bools, Floats, Ints
from anxdb.statistics.pairs import Ranking, between_people

CHANCE = 0.5
# The next three were set by simulation. `python -m benchmarks validity` measures the coverage that they give.
# The variance of a few people is itself unsure, so it is averaged with the variance that they would have if
# each gave one window of a class, which counts for this many people.
PRIOR_PEOPLE = 1.25
# Folds that train on each other's people double the variance at chance. The excess fades over about so many
# standard errors from chance, as the folds' models come to agree.
FADES_OVER = 4.0
# Wilson's interval already allows for most of what Student's t does, so the t has this many more degrees.
SPARE_FREEDOM = 30
_SHARES = np.linspace(0, 1, 2001)


class Share(NamedTuple):
    """An estimate from 0 to 1, with its interval."""

    value: float
    low: float
    high: float


def auroc_interval(folds: Sequence[Ranking], dependence: float = 0, level: float = 0.95) -> Share | None:
    """The mean AUROC of the folds that hold both classes. None if no pair of windows has any weight.

    Pairs of windows are independent unless they share a person, so the variance is the dyadic one of Aronow,
    Samii and Assenova (2015).
    """
    tables = [between_people(fold) for fold in folds if fold.positive.any() and not fold.positive.all()]
    if not (total := sum(pairs.sum() for _, pairs in tables)) > 0:
        return None
    value = float(np.clip(sum(wins.sum() for wins, _ in tables) / total, 0, 1))
    variance = sum(_dyadic_sum((wins - value * pairs) / total) for wins, pairs in tables)
    rows, columns = (np.concatenate([pairs.sum(axis) for _, pairs in tables]) / total for axis in (1, 0))
    squares = sum(np.square(pairs).sum() for _, pairs in tables) / total**2
    # Mann and Whitney's variance at chance, over 1/4, where a person's two scores correlate by half.
    one_window_each = (rows @ rows + columns @ columns - rows @ columns + squares) / 3
    # As many people as the variance effectively rests on (Satterthwaite 1946): few, if either class has few.
    influence = np.square(rows + columns)
    people = influence.sum() ** 2 / np.square(influence).sum()
    return _share(value, variance, one_window_each, people, dependence, level)


def recall_interval(person: Ints, hit: Bools, weight: Floats, dependence: float = 0) -> Share:
    """The weighted share of one class's windows that are hits, with its 95% interval."""
    who, weight = np.unique(person, return_inverse=True)[1], weight / weight.sum()
    value = float(np.clip(weight @ hit, 0, 1))
    variance = np.square(np.bincount(who, weight * (hit - value))).sum()
    one_window_each = np.square(np.bincount(who, weight)).sum()
    return _share(value, variance, one_window_each, 1 / one_window_each, dependence, 0.95)


def _share(
    value: float, variance: float, one_window_each: float, people: float, dependence: float, level: float
) -> Share:
    """Every share from which `value` is within sampling error. `one_window_each` is 1 over the trials."""
    freedom = max(people - 1, 0)
    # A share near 0 or 1 rests on a few misses, and so says less about the variance.
    evidence = 4 * value * (1 - value) * freedom
    # Residuals are too small, by about the two class means that were fitted to them.
    observed = 4 * max(variance, 0) * (freedom + 2)
    per_trial = (observed + PRIOR_PEOPLE * one_window_each) / (evidence + PRIOR_PEOPLE)
    squared_errors_from_chance = np.square(_SHARES - CHANCE) / (per_trial / 4)
    excess = dependence / (1 + squared_errors_from_chance / FADES_OVER**2)
    variances = _SHARES * (1 - _SHARES) * per_trial * (1 + excess)
    critical = stdtrit(freedom + SPARE_FREEDOM, (1 + level) / 2)
    inside, step = _SHARES[np.square(_SHARES - value) <= critical**2 * variances], _SHARES[1]
    low, high = np.clip([inside.min(initial=value) - step, inside.max(initial=value) + step], 0, 1)
    return Share(value, float(low), float(high))


def _dyadic_sum(residuals: Floats) -> float:
    """The sum of the products of every two entries whose people overlap."""
    own = np.diag(residuals)
    shared = residuals + residuals.T - 2 * np.diag(own)
    return float(np.square(shared.sum(axis=1) + own).sum() - np.square(shared).sum() / 2)
