"""The rule of section 6.3 of Sahu, Gupta and Lone (2025) for the best classifier and feature set."""

from collections.abc import Iterable
from typing import NamedTuple

LEAST_RECALL_NON_ANXIOUS = 0.5


class Candidate(NamedTuple):
    feature_sets: str
    classifier: str
    auroc: float
    recall_anxious: float
    recall_non_anxious: float


def best_classifiers(candidates: Iterable[Candidate]) -> dict[str, Candidate]:
    """For each feature set, the highest anxious recall among those that recall half of the non-anxious.

    A feature set where none does is left out. A tie goes to the higher AUROC, then to the first name.
    """
    qualified = [each for each in candidates if each.recall_non_anxious >= LEAST_RECALL_NON_ANXIOUS]
    best: dict[str, Candidate] = {}
    for each in sorted(qualified, key=lambda each: (-each.recall_anxious, -each.auroc, each.classifier)):
        best.setdefault(each.feature_sets, each)
    return best


def best_overall(winners: Iterable[Candidate]) -> Candidate | None:
    """The highest AUROC among the feature sets' best classifiers. A tie goes to the higher anxious recall."""
    return min(winners, key=lambda each: (-each.auroc, -each.recall_anxious, each.feature_sets), default=None)
