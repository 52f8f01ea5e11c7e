"""The distance between two labelled datasets."""

import numpy as np
from scipy.spatial.distance import cdist

from anxdb.arrays import Bools, Floats
from anxdb.statistics.transport import transport_cost


def otdd(X_first: Floats, labels_first: Bools, X_second: Floats, labels_second: Bools) -> float:
    """The optimal transport dataset distance of Alvarez-Melis and Fusi (2020), with p = 2.

    Moving a labelled point costs its squared distance, plus the squared Wasserstein distance between the
    points of its class and those of the class that it joins. Both problems are solved exactly: there is
    no Gaussian approximation of a class and no entropic smoothing, so a set is at 0 from itself.
    """
    between_points = cdist(X_first, X_second, "sqeuclidean")
    cost = between_points.copy()
    for first in np.unique(labels_first):
        for second in np.unique(labels_second):
            classes = np.ix_(labels_first == first, labels_second == second)
            cost[classes] += transport_cost(between_points[classes])
    return float(np.sqrt(transport_cost(cost)))
