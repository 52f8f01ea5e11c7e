"""Feature selection, as in section 4.2 of Sahu, Gupta and Lone (2025)."""

import numpy as np

from anxdb.arrays import Floats, Ints
from anxdb.learning.method import Selection
from anxdb.learning.windows import CannotRunError


def select_features(X: Floats, selection: Selection) -> Ints:
    """The columns that are complete enough, vary, and are not too correlated with an earlier one kept."""
    candidates = np.flatnonzero(np.isnan(X).mean(axis=0) <= selection.max_missing)
    candidates = candidates[np.nanmax(X[:, candidates], axis=0) > np.nanmin(X[:, candidates], axis=0)]
    if not len(candidates):
        raise CannotRunError("selection left no feature: each is constant or has too many missing values")
    centred = np.nan_to_num(X[:, candidates] - np.nanmean(X[:, candidates], axis=0))
    correlation = np.abs(np.atleast_2d(np.corrcoef(centred, rowvar=False)))
    kept: list[int] = []
    for column in range(len(candidates)):
        if (correlation[column, kept] <= selection.max_correlation).all():
            kept.append(column)
    return np.asarray(candidates[kept])
