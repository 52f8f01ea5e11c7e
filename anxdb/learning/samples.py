"""The arrays that learning works on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


class CannotRunError(Exception):
    """The data cannot support a cell. The message is recorded as its reason, and the other cells go on."""


@dataclass(frozen=True)
class Samples:
    """Labelled windows, a row each. An undefined feature is NaN."""

    X: Floats
    anxious: Mask
    person: Ints
    activity: Ints
    start_ms: Ints

    def __len__(self) -> int:
        return len(self.anxious)

    def __getitem__(self, rows: Mask | Ints) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})


def has_both_classes(anxious: Mask) -> bool:
    return bool(anxious.any() and not anxious.all())
