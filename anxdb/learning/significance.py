"""Whether a result beats chance, and whether one result beats another. People are the unit of both."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anxdb.arrays import Floats, Ints
from anxdb.learning.metrics import Scored, as_measured
from anxdb.learning.windows import LabelledWindows, has_both_classes
from anxdb.statistics.pairs import between_people


class Difference(NamedTuple):
    """Two AUROCs on the people whom both scored, and the second less the first with its 95% interval."""

    people: int
    first: float
    second: float
    difference: float
    low: float
    high: float


def compare_aurocs(
    first: Sequence[Scored], second: Sequence[Scored], dependence: float, resamples: int, seed: int
) -> Difference | None:
    """A paired bootstrap: each resample draws the same people for both. None if those lack a class.

    Resampling holds the models fixed, so the interval is widened for the folds' `dependence`.
    """
    people = np.intersect1d(Scored.pool(first).person, Scored.pool(second).person)
    if not len(people):
        return None
    # The first row draws everyone once, which gives the observed values.
    draws = np.vstack([np.ones(len(people)), draw_people(len(people), resamples, seed)])
    aurocs = []
    for folds in (first, second):
        common = [fold[rows] for fold in folds if (rows := np.isin(fold.person, people)).any()]
        aurocs.append(resample_auroc(as_measured(common), people, draws))
    change = aurocs[1] - aurocs[0]
    if np.isnan(change[0]):
        return None
    reach = (np.nanquantile(change, [0.025, 0.975]) - change[0]) * np.sqrt(1 + dependence)
    low, high = np.clip(change[0] + reach, -1, 1).tolist()
    return Difference(len(people), float(aurocs[0][0]), float(aurocs[1][0]), float(change[0]), low, high)


def draw_people(people: int, resamples: int, seed: int) -> Floats:
    """How often each person (a column) is drawn in each resample (a row)."""
    generator = np.random.default_rng(seed)
    return generator.multinomial(people, np.full(people, 1 / people), resamples).astype(float)


def resample_auroc(folds: Sequence[Scored], people: Ints, draws: Floats) -> Floats:
    """The mean AUROC over folds in each resample, a fold counting as much as its people were drawn.

    AUROC counts pairs of windows, so it is a quadratic form in how often each person is drawn: the windows
    are ranked once, however many resamples there are. Two draws of one person are not paired with each
    other, since that would pass off a contrast within a person as one between people.
    """
    totals = np.zeros((2, len(draws)))
    for fold in folds:
        if has_both_classes(fold.anxious):
            drawn = draws[:, np.isin(people, fold.person)]
            for total, table in zip(totals, between_people(fold.ranking), strict=True):
                total += np.vecdot(drawn @ table, drawn) - drawn * (drawn - 1) @ np.diag(table)
    wins, pairs = totals
    return np.asarray(wins / np.where(pairs > 0, pairs, np.nan))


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
