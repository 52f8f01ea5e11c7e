"""The HRV features, a family to a file.

Each family is a function of `(rr_ms, first, stop)`, where window `w` holds the intervals
`rr_ms[first[w]:stop[w]]`, at least three of them. It returns a column of values for each of its feature
names. A kernel makes the sums that need a loop; what follows from those is done for all windows at once.
"""

import numpy as np

from anxdb.arrays import Floats

Columns = dict[str, Floats]


def fit_slopes(x: Floats, y: Floats) -> Floats:
    """Least-squares slopes along the last axis, through the points where `y` is finite."""
    known = np.isfinite(y)
    x = np.where(known, x, 0.0)
    x -= known * (x.sum(axis=-1) / known.sum(axis=-1))[..., None]
    slopes: Floats = np.vecdot(x, np.where(known, y, 0.0)) / np.vecdot(x, x)
    return slopes
