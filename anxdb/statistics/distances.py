"""How alike datasets are: the optimal transport dataset distance, and t-SNE maps."""

import numpy as np
import ot
from scipy.spatial.distance import cdist
from sklearn.impute import SimpleImputer
from sklearn.manifold import TSNE
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from anxdb.arrays import Bools, Floats

PERPLEXITY = 30
TSNE_ITERATIONS = 400
LEAST_POINTS = 10


def standardise(X: Floats) -> Floats:
    """Columns in standard deviations from their mean, so that no unit outweighs another. NaN becomes 0."""
    return np.asarray(
        make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler()).fit_transform(X)
    )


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
            cost[classes] += _least_cost(between_points[classes])
    return float(np.sqrt(_least_cost(cost)))


def embed(X: Floats, seed: int) -> Floats:
    """Two t-SNE coordinates for each row (van der Maaten and Hinton 2008). It needs `LEAST_POINTS` rows."""
    # A single column has no second principal component to start from, and equal rows have no first.
    start = "pca" if np.count_nonzero(np.ptp(X, axis=0)) > 1 else "random"
    perplexity = min(PERPLEXITY, (len(X) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=TSNE_ITERATIONS, init=start, angle=0.8, random_state=seed)
    return np.asarray(tsne.fit_transform(X), float)


def _least_cost(cost: Floats) -> float:
    """The cheapest way to carry equal masses at the rows onto equal masses at the columns."""
    return float(ot.emd2([], [], cost, numItermax=10_000_000))
