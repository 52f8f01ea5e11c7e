"""Dividing people, or windows, into folds."""

from collections.abc import Mapping

import numpy as np

from anxdb.arrays import Bools, Floats, Ints
from anxdb.learning.windows import CannotRunError, LabelledWindows

# Someone with both labels brings their own way of reacting to each dataset, taken to correlate by half.
BOTH_LABELS_DEPENDENCE = 0.25


def stratified_order(unit: Ints, anxious: Bools, seed: int) -> Ints:
    """The distinct units, shuffled within three runs: always anxious, sometimes anxious, never anxious.

    The units that hold either class are then neighbours, so dealing them out spreads both classes evenly.
    """
    units = unit[np.sort(np.unique(unit, return_index=True)[1])]
    units = np.random.default_rng(seed).permutation(units)
    run = np.isin(units, unit[~anxious]).astype(int) - np.isin(units, unit[anxious])
    return units[np.argsort(run, kind="stable")]


def people_in_rarer_class(person: Ints, anxious: Bools) -> int:
    return min(len(np.unique(person[anxious])), len(np.unique(person[~anxious])))


def assign_people(person: Ints, anxious: Bools, folds: int, seed: int) -> dict[int, int]:
    """Each person's fold, counted from 1. There are fewer folds if that is what gives each both classes."""
    folds = max(1, min(folds, people_in_rarer_class(person, anxious)))
    return {
        int(each): place % folds + 1 for place, each in enumerate(stratified_order(person, anxious, seed))
    }


def folds_of(person: Ints, assignment: Mapping[int, int]) -> Ints:
    """Each row's fold. Someone with no fold is new to every model, so any fold will do."""
    folds = max(assignment.values())
    people, row_person = np.unique(person, return_inverse=True)
    return np.array([assignment.get(each, each % folds + 1) for each in people.tolist()], np.int64)[
        row_person
    ]


def fold_dependence(train: LabelledWindows, test: LabelledWindows) -> float:
    """How far each fold's test labels are also the other folds' training labels, from 0 to 1.

    It is 1 within a dataset. Between two, it is the squared correlation of the people's labels in each.
    """
    if np.isin(test.activity, train.activity).any():
        return 1.0
    (trained, first), (tested, second) = _mean_labels(train), _mean_labels(test)
    _, in_train, in_test = np.intersect1d(trained, tested, return_indices=True)
    first, second = first[in_train], second[in_test]
    shared = len(first) ** 2 / (len(trained) * len(tested))
    with_both = (first % 1 > 0) & (second % 1 > 0)
    if with_both.any() and with_both.mean() >= 0.5:
        return shared * BOTH_LABELS_DEPENDENCE
    if len(first) < 2 or not (np.ptp(first) and np.ptp(second)):
        return 0.0
    return shared * float(np.corrcoef(first, second)[0, 1] ** 2)


def _mean_labels(windows: LabelledWindows) -> tuple[Ints, Floats]:
    people, who = np.unique(windows.person, return_inverse=True)
    return people, np.bincount(who, windows.anxious) / np.bincount(who)


def window_folds(anxious: Bools, folds: int, shuffle_seed: int | None) -> Ints:
    """Each row's fold when windows are stratified with no regard to whose they are."""
    from sklearn.model_selection import StratifiedKFold

    if min(anxious.sum(), (~anxious).sum()) < folds:
        raise CannotRunError(f"too few windows: {folds} folds need {folds} of each class")
    splitter = StratifiedKFold(folds, shuffle=shuffle_seed is not None, random_state=shuffle_seed)
    fold = np.empty(len(anxious), np.int64)
    for number, (_, rows) in enumerate(splitter.split(anxious, anxious), start=1):
        fold[rows] = number
    return fold
