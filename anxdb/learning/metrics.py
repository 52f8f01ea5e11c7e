"""Classification metrics, and their confidence intervals from resampling participants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from anxdb.arrays import Bools, Floats, Ints
from anxdb.learning.windows import has_both_classes

METRICS = ("auroc", "recall_anxious", "recall_non_anxious", "accuracy", "precision", "f1")
PEOPLE_PER_BLOCK = 128


@dataclass(frozen=True)
class Scored:
    """One model's scores and predictions for its test windows."""

    person: Ints
    anxious: Bools
    score: Floats
    predicted: Bools

    def __getitem__(self, rows: Bools | Ints) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    @classmethod
    def pool(cls, parts: Sequence[Self]) -> Self:
        return cls(**{name: np.concatenate([vars(each)[name] for each in parts]) for name in vars(parts[0])})


def auroc(anxious: Bools, score: Floats) -> float | None:
    """The chance that an anxious window outscores a non-anxious one, a tie counting half."""
    if not has_both_classes(anxious):
        return None
    negative, positive = np.sort(score[~anxious]), np.sort(score[anxious])
    wins = (
        np.searchsorted(negative, positive, "left").sum() + np.searchsorted(negative, positive, "right").sum()
    )
    return float(wins / (2 * len(negative) * len(positive)))


def measure(scored: Scored) -> dict[str, float | None]:
    """Confusion counts and `METRICS`. A metric that needs an absent class is None."""
    tn, fp, fn, tp = np.bincount(2 * scored.anxious + scored.predicted, minlength=4).tolist()
    return {
        "true_positives": tp,
        "false_negatives": fn,
        "true_negatives": tn,
        "false_positives": fp,
        "auroc": auroc(scored.anxious, scored.score),
        "recall_anxious": tp / (tp + fn) if tp + fn else None,
        "recall_non_anxious": tn / (tn + fp) if tn + fp else None,
        "accuracy": (tp + tn) / (tp + tn + fp + fn),
        "precision": tp / (tp + fp) if tp else 0.0,
        "f1": 2 * tp / (2 * tp + fp + fn) if tp else 0.0,
    }


def mean_metrics(folds: Sequence[Scored]) -> dict[str, float | None]:
    """Each of `METRICS`, averaged over the folds in which it is defined."""
    measured = [measure(fold) for fold in folds]
    defined = {name: [value for each in measured if (value := each[name]) is not None] for name in METRICS}
    return {name: sum(values) / len(values) if values else None for name, values in defined.items()}


def must_pool(folds: Sequence[Scored]) -> bool:
    """Whether folds are too small to be measured alone: each is one person, or none has both classes."""
    return len(folds) > 1 and (
        all(np.ptp(fold.person) == 0 for fold in folds)
        or not any(has_both_classes(fold.anxious) for fold in folds)
    )


def summarise(folds: Sequence[Scored], resamples: int, seed: int) -> dict[str, float | None]:
    """Counts, mean metrics, and 95% intervals from resampling people with the models held fixed."""
    everything = Scored.pool(folds)
    pooled = must_pool(folds)
    parts = [everything] if pooled else folds
    people = np.unique(everything.person)
    draws = draw_people(len(people), resamples, seed)
    by_person = [_person_means(part) for part in parts]
    summary = {
        "folds": len(folds),
        "pooled": pooled,
        "test_people": len(people),
        "test_windows": len(everything.score),
        "test_anxious_windows": int(everything.anxious.sum()),
        **mean_metrics(parts),
        "auroc_participants": mean_metrics(by_person)["auroc"],
    }
    for name, values in {
        "auroc": resample_auroc(parts, people, draws),
        "auroc_participants": resample_auroc(by_person, people, draws),
        "recall_anxious": _resample_recall(parts, True, people, draws),
        "recall_non_anxious": _resample_recall(parts, False, people, draws),
    }.items():
        summary[f"{name}_low"], summary[f"{name}_high"] = interval(values)
    return summary


@lru_cache(maxsize=16)
def draw_people(people: int, resamples: int, seed: int) -> Floats:
    """How often each person (a column) is drawn in each resample (a row)."""
    return (
        np.random.default_rng(seed).multinomial(people, np.full(people, 1 / people), resamples).astype(float)
    )


def interval(resampled: Floats) -> tuple[float, float] | tuple[None, None]:
    """The middle 95% of the defined values."""
    defined = resampled[~np.isnan(resampled)]
    if not len(defined):
        return None, None
    low, high = np.quantile(defined, [0.025, 0.975]).tolist()
    return low, high


def resample_auroc(folds: Sequence[Scored], people: Ints, draws: Floats) -> Floats:
    """The mean AUROC over folds in each resample, a fold counting as much as its people were drawn.

    AUROC counts pairs of windows, so it is a quadratic form in how often each person is drawn: the windows
    are ranked once, however many resamples there are. Two draws of one person are not paired with each
    other, since that would pass off a contrast within a person as one between people.
    """
    wins, pairs = np.zeros((2, len(draws)))
    for fold, who, drawn in _with_draws(folds, people, draws):
        if has_both_classes(fold.anxious):
            size = drawn.shape[1]
            positive, negative = (np.bincount(who, rows) for rows in (fold.anxious, ~fold.anxious))
            between = _wins_between_people(fold, who, size)
            twins, possible = drawn * (drawn - 1), positive.sum() * negative.sum()
            wins += (np.vecdot(drawn @ between, drawn) - twins @ np.diag(between)) / possible
            pairs += ((drawn @ positive) * (drawn @ negative) - twins @ (positive * negative)) / possible
    return _ratio(wins, pairs)


def _resample_recall(folds: Sequence[Scored], label: bool, people: Ints, draws: Floats) -> Floats:
    hits, windows = np.zeros((2, len(draws)))
    for fold, who, drawn in _with_draws(folds, people, draws):
        if (of_class := fold.anxious == label).any():
            hits += drawn @ np.bincount(who, of_class & (fold.predicted == label)) / of_class.sum()
            windows += drawn @ np.bincount(who, of_class) / of_class.sum()
    return _ratio(hits, windows)


def _with_draws(
    folds: Sequence[Scored], people: Ints, draws: Floats
) -> Iterator[tuple[Scored, Ints, Floats]]:
    """Each fold, its rows' people numbered from 0, and those people's columns of `draws`."""
    for fold in folds:
        present, who = np.unique(fold.person, return_inverse=True)
        yield fold, who, draws if len(present) == len(people) else draws[:, np.searchsorted(people, present)]


def _wins_between_people(fold: Scored, who: Ints, size: int) -> Floats:
    """[i, j]: how often one of i's anxious windows outscores one of j's non-anxious windows."""
    order = np.argsort(fold.score)
    negative, positive = order[~fold.anxious[order]], order[fold.anxious[order]]
    positive = positive[np.argsort(who[positive], kind="stable")]
    winners, first_rows = np.unique(who[positive], return_index=True)
    below, level = (
        np.searchsorted(fold.score[negative], fold.score[positive], side) for side in ("left", "right")
    )
    wins = np.zeros((size, size))
    for first in range(0, size, PEOPLE_PER_BLOCK):
        block = np.arange(first, min(size, first + PEOPLE_PER_BLOCK))
        passed = np.zeros((len(negative) + 1, len(block)), np.int32)
        np.cumsum(who[negative, None] == block, axis=0, out=passed[1:])
        wins[winners[:, None], block] = np.add.reduceat(
            passed[below] + passed[level], first_rows, dtype=float
        )
    return wins / 2


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.asarray(above / np.where(below > 0, below, np.nan))


def _person_means(fold: Scored) -> Scored:
    """One row for each person and class, holding their mean score."""
    keys, first, row_key, windows = np.unique(
        2 * fold.person + fold.anxious, return_index=True, return_inverse=True, return_counts=True
    )
    score = np.bincount(row_key, fold.score) / windows
    return Scored(keys // 2, fold.anxious[first], score, np.bincount(row_key, fold.predicted) > windows / 2)
