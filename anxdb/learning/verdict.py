"""Whether a model beats chance, and whether a control could explain that."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from anxdb.learning.metrics import Scored, as_measured
from anxdb.statistics.confounds import ConfoundTest
from anxdb.statistics.intervals import CHANCE, auroc_interval

# The intervals' coverage has not been shown on fewer.
LEAST_PEOPLE = 10


class Verdict(NamedTuple):
    """`confounds` names the controls that could explain the scores."""

    beats_chance: bool
    confounds: list[str]


def give_verdict(folds: Sequence[Scored], dependence: float, test: ConfoundTest) -> Verdict:
    """The verdict on some folds, given the controls of their windows, in the same order."""
    parts, everything = as_measured(folds), Scored.pool(folds)
    auroc = auroc_interval([part.ranking for part in parts], dependence)
    beats = auroc is not None and auroc.low > CHANCE and len(np.unique(everything.person)) >= LEAST_PEOPLE
    fold = np.repeat(np.arange(len(parts)), [len(part.score) for part in parts])
    return Verdict(beats, test.confounds(everything.score, fold, dependence, beats_chance=beats))
