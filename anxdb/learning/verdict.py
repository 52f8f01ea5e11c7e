"""Whether a model beats chance, and whether a control could explain that."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from anxdb.learning.folds import people_in_rarer_class
from anxdb.learning.metrics import Scored, as_measured
from anxdb.statistics.confounds import ConfoundTest, centred_ranks
from anxdb.statistics.intervals import CHANCE, auroc_interval

# The intervals' coverage has not been shown on fewer.
LEAST_PEOPLE, LEAST_IN_A_CLASS = 10, 4


class Verdict(NamedTuple):
    """`confounds` names the controls that could explain the scores."""

    beats_chance: bool
    confounds: list[str]


def beats_chance(auroc_low: float | None, people: int) -> bool:
    """Whether the whole interval is above chance, and rests on enough people to be believed."""
    return people >= LEAST_PEOPLE and (auroc_low or 0) > CHANCE


def give_verdict(folds: Sequence[Scored], dependence: float, test: ConfoundTest) -> Verdict:
    """The verdict on some folds, given the controls of their windows, in the same order."""
    parts, everything = as_measured(folds), Scored.pool(folds)
    auroc = auroc_interval([part.ranking for part in parts], dependence)
    beats = beats_chance(auroc.low if auroc else None, len(np.unique(everything.person)))
    beats = beats and people_in_rarer_class(everything.person, everything.anxious) >= LEAST_IN_A_CLASS
    # Each fold has its own model, whose scores are on their own scale.
    ranks = np.concatenate([centred_ranks(part.score) for part in parts])
    return Verdict(beats, test.confounds(ranks, dependence, beats_chance=beats))
