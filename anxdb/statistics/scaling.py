"""Putting features on one scale."""

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from anxdb.arrays import Floats


def standardise(X: Floats) -> Floats:
    """Columns in standard deviations from their mean, so that no unit outweighs another. NaN becomes 0."""
    return np.asarray(
        make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler()).fit_transform(X)
    )
