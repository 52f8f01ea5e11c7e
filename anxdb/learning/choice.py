"""The rule of section 6.3 of Sahu, Gupta and Lone (2025) for the best classifier and feature set.

Experiments apply it in Python and reports in SQL, both from the rankings here.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

LEAST_RECALL_NON_ANXIOUS = 0.5
OVERALL = None

# Each ranking lists what is compared, in order. A minus sign puts the highest first.
BEST_CLASSIFIER = ("-recall_anxious", "-auroc", "classifier")
BEST_FEATURE_SET = ("-auroc", "-recall_anxious", "feature_sets")
FALLBACK = (*BEST_FEATURE_SET, "classifier")
# For when no result may have a say: the first classifier on the most feature sets.
FIXED_MODEL = ("-set_count", "feature_sets", "classifier")


class Candidate(NamedTuple):
    feature_sets: str
    classifier: str
    auroc: float
    recall_anxious: float
    recall_non_anxious: float

    @property
    def set_count(self) -> int:
        return self.feature_sets.count("+") + 1


def choose(candidates: Iterable[Candidate], *, falls_back: bool) -> dict[str | None, Candidate]:
    """The best of each feature set, and under `OVERALL` the best of those.

    Where the rule gives none, it `falls_back` on the highest AUROC, so that the fold's people still count.
    """
    rivals = list(candidates)
    chosen: dict[str | None, Candidate] = {}
    if falls_back:
        for each in sorted(rivals, key=lambda each: _sort_key(each, FALLBACK)):
            chosen.setdefault(each.feature_sets, each)
            chosen.setdefault(OVERALL, each)
    winners = best_classifiers(rivals)
    chosen.update(winners.items())
    if best := best_overall(winners.values()):
        chosen[OVERALL] = best
    return chosen


def best_classifiers(candidates: Iterable[Candidate]) -> dict[str, Candidate]:
    """For each feature set, the highest anxious recall among those that recall half of the non-anxious.

    A feature set where none does is left out. A tie goes to the higher AUROC, then to the first name.
    """
    qualified = [each for each in candidates if each.recall_non_anxious >= LEAST_RECALL_NON_ANXIOUS]
    best: dict[str, Candidate] = {}
    for each in sorted(qualified, key=lambda each: _sort_key(each, BEST_CLASSIFIER)):
        best.setdefault(each.feature_sets, each)
    return best


def best_overall(winners: Iterable[Candidate]) -> Candidate | None:
    """The highest AUROC among the feature sets' best classifiers. A tie goes to the higher anxious recall."""
    return min(winners, key=lambda each: _sort_key(each, BEST_FEATURE_SET), default=None)


def fixed_model(candidates: Iterable[Candidate]) -> Candidate:
    """The candidate that is taken when no result may have a say."""
    return min(candidates, key=lambda each: _sort_key(each, FIXED_MODEL))


def _sort_key(candidate: Candidate, ranking: Iterable[str]) -> list[Any]:
    return [-getattr(candidate, key[1:]) if key[0] == "-" else getattr(candidate, key) for key in ranking]


def _order_by(ranking: Iterable[str], **expressions: str) -> str:
    return ", ".join(
        expressions.get(name := key.lstrip("-"), name) + " desc" * (key != name) for key in ranking
    )


# What `{name}` stands for in a relation's script.
SQL_RANKINGS = {
    # A reader sees two decimals, so AUROCs that print alike tie; and a table lists fewer sets first.
    "best_as_printed": _order_by(
        BEST_FEATURE_SET, auroc="auroc::decimal(3, 2)", feature_sets="set_count, feature_sets"
    ),
    "fixed_model": _order_by(FIXED_MODEL, set_count="len(string_split(feature_sets, '+'))"),
}
