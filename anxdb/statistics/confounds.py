"""Whether something that is not physiology could explain why a model's scores follow the label.

Where a control predicts the label, windows are weighted so that it no longer does: each by the chance that
one with its control values is of the other class (the overlap weights of Li, Morgan and Zaslavsky 2018). If
the model's AUROC under those weights is not clearly above chance, the control could explain it.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from anxdb.arrays import Bools, Floats, Ints
from anxdb.statistics.intervals import CHANCE, auroc_interval
from anxdb.statistics.pairs import Ranking

Controls = Mapping[str, Sequence[NDArray[Any]]]
"""Each control's measures, with a value for each window: numbers, NaN if unknown; or else text."""

# A measure is adjusted for when its own AUROC differs from chance at the first level: a weak link with the
# label is enough to tip a result. Where there is no result to explain, only the second is worth naming.
SUSPECT_LEVEL, CLEAR_LEVEL = 0.8, 0.99
# Enough to keep the weights finite where a control separates the classes completely.
RIDGE = 1e-4
NEWTON_STEPS = 25


class ConfoundTest:
    """The controls of some windows, against which any model's scores for those windows can be checked."""

    def __init__(self, person: Ints, positive: Bools, controls: Controls) -> None:
        self.person, self.positive = person, positive
        self.suspects = {
            name: suspects
            for name, measures in controls.items()
            if (
                suspects := [r for each in measures for r in _ranks(each) if self._predicts(r, SUSPECT_LEVEL)]
            )
        }
        self._balances: dict[tuple[str, ...], tuple[Floats, float]] = {}

    def confounds(self, score: Floats, fold: Ints, dependence: float, *, beats_chance: bool) -> list[str]:
        """The controls that could explain the scores: each that could alone, or else all together."""
        names = [
            name
            for name, measures in self.suspects.items()
            if beats_chance or any(self._predicts(each, CLEAR_LEVEL) for each in measures)
        ]
        alone = [name for name in names if not self._survives((name,), score, fold, dependence)]
        if alone or len(names) < 2 or self._survives(tuple(names), score, fold, dependence):
            return alone
        return names

    def _survives(self, names: tuple[str, ...], score: Floats, fold: Ints, dependence: float) -> bool:
        if names not in self._balances:
            self._balances[names] = self._balance([each for name in names for each in self.suspects[name]])
        weight, left_over = self._balances[names]
        folds = [
            Ranking(self.person[rows], self.positive[rows], score[rows], weight[rows])
            for rows in (fold == each for each in np.unique(fold))
        ]
        adjusted = auroc_interval(folds, dependence)
        return adjusted is not None and adjusted.low > left_over

    def _balance(self, measures: Sequence[Floats]) -> tuple[Floats, float]:
        """The weights, and the AUROC that the controls keep under them: chance, if the classes overlap."""
        log_odds = _log_odds(np.column_stack(measures), self.positive)
        weight = expit(np.where(self.positive, -log_odds, log_odds))
        kept = auroc_interval([Ranking(self.person, self.positive, log_odds, weight)])
        return weight, max(CHANCE, kept.value) if kept else 1.0

    def _predicts(self, measure: Floats, level: float) -> bool:
        own = auroc_interval([Ranking(self.person, self.positive, measure)], level=level)
        return own is not None and not own.low <= CHANCE <= own.high


def _ranks(measure: NDArray[Any]) -> Iterator[Floats]:
    """A measure as centred ranks, and whether it is known; or, for text, whether it has each value."""
    if measure.dtype.kind != "f":
        columns = [measure == each for each in np.unique(measure)]
    elif (unknown := np.isnan(measure)).all():
        return
    else:
        columns = [np.where(unknown, np.median(measure[~unknown]), measure), unknown]
    for column in columns:
        _, place, counts = np.unique(column, return_inverse=True, return_counts=True)
        if len(counts) > 1:
            yield (counts.cumsum() - counts / 2)[place] / len(column) - 0.5


def _log_odds(X: Floats, positive: Bools) -> Floats:
    """Logistic regression by Newton's method. Importing scikit-learn would take longer than the checks."""
    design = np.column_stack([X, np.ones(len(X))])
    slopes, ridge = np.zeros(design.shape[1]), RIDGE * len(X) * np.eye(design.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = expit(design @ slopes)
        curvature = (design.T * chance * (1 - chance)) @ design + ridge
        slopes += np.linalg.solve(curvature, design.T @ (positive - chance) - ridge @ slopes)
    return np.asarray(design @ slopes)
