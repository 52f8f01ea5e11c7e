"""An AUROC taken apart by person: which pairs of windows each two people make, and how they are ordered."""

from typing import NamedTuple

import numpy as np

from anxdb.arrays import Bools, Floats, Ints

PEOPLE_PER_BLOCK = 128


class Ranking(NamedTuple):
    """One model's scores for some windows, each with its person, its class and any weight."""

    person: Ints
    positive: Bools
    score: Floats
    weight: Floats | None = None


def between_people(fold: Ranking) -> tuple[Floats, Floats]:
    """[i, j]: the pairs of i's positive and j's negative windows that i wins, and all such pairs.

    Both are shares of the fold's pairs, of which there must be some. A tie is half a win.
    """
    who = np.unique(fold.person, return_inverse=True)[1]
    size, weight = who.max() + 1, np.ones(len(who)) if fold.weight is None else fold.weight
    order = np.argsort(fold.score)
    negative, positive = order[~fold.positive[order]], order[fold.positive[order]]
    positive = positive[np.argsort(who[positive], kind="stable")]
    winners, first_rows = np.unique(who[positive], return_index=True)
    below, level = (
        np.searchsorted(fold.score[negative], fold.score[positive], side) for side in ("left", "right")
    )
    wins = np.zeros((size, size))
    for first in range(0, size, PEOPLE_PER_BLOCK):
        block = np.arange(first, min(size, first + PEOPLE_PER_BLOCK))
        passed = np.zeros((len(negative) + 1, len(block)))
        np.cumsum((who[negative, None] == block) * weight[negative, None], axis=0, out=passed[1:])
        won = (passed[below] + passed[level]) * weight[positive, None] / 2
        wins[winners[:, None], block] = np.add.reduceat(won, first_rows)
    pairs = np.outer(*(np.bincount(who[rows], weight[rows], size) for rows in (positive, negative)))
    count = len(positive) * len(negative)
    return wins / count, pairs / count
