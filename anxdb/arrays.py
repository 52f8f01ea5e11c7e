"""The types of the arrays that signals, features, learning and statistics work on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

Samples = NDArray[np.floating[Any]]
"""A signal's samples, in single or double precision."""
