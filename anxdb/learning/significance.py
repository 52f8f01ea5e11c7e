"""Whether a result beats chance, and whether one result beats another. People are the unit of both."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anxdb.learning.metrics import Scored, draw_people, interval, must_pool, resample_auroc
from anxdb.learning.windows import LabelledWindows


class Difference(NamedTuple):
    """Two AUROCs on the people whom both scored, and the second less the first with its 95% interval."""

    people: int
    first: float
    second: float
    difference: float
    low: float | None
    high: float | None


def compare_aurocs(
    first: Sequence[Scored], second: Sequence[Scored], resamples: int, seed: int
) -> Difference | None:
    """A paired bootstrap: each resample draws the same people for both. None if those lack a class."""
    people = np.intersect1d(Scored.pool(first).person, Scored.pool(second).person)
    if not len(people):
        return None
    # The first row draws everyone once, which gives the observed values.
    draws = np.vstack([np.ones(len(people)), draw_people(len(people), resamples, seed)])
    aurocs = []
    for folds in (first, second):
        common = [fold[rows] for fold in folds if (rows := np.isin(fold.person, people)).any()]
        aurocs.append(resample_auroc([Scored.pool(common)] if must_pool(common) else common, people, draws))
    change = aurocs[1] - aurocs[0]
    if np.isnan(change[0]):
        return None
    observed = float(aurocs[0][0]), float(aurocs[1][0]), float(change[0])
    return Difference(len(people), *observed, *interval(change[1:]))


def permute_labels(samples: LabelledWindows, generator: np.random.Generator) -> LabelledWindows:
    """The same windows with permuted labels, which keep the real labels' grouping.

    People with one label trade it among themselves. Anyone with both has theirs shuffled over their own
    activities. Shuffling windows instead would treat overlapping windows as independent evidence.
    """
    _, first_rows, row_activity = np.unique(samples.activity, return_index=True, return_inverse=True)
    person, anxious = samples.person[first_rows], samples.anxious[first_rows]
    activities = [np.flatnonzero(person == each) for each in np.unique(person)]
    steady = [own for own in activities if anxious[own].min() == anxious[own].max()]
    permuted = anxious.copy()
    for own in activities:
        permuted[own] = generator.permutation(anxious[own])
    for own, label in zip(steady, generator.permutation([anxious[own[0]] for own in steady]), strict=True):
        permuted[own] = label
    return replace(samples, anxious=permuted[row_activity])


def p_value(observed: float, permuted: Sequence[float]) -> float:
    """The share of labellings, the real one among them, that score at least as well."""
    return (1 + sum(each >= observed for each in permuted)) / (1 + len(permuted))
