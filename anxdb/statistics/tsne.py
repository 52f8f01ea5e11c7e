"""t-SNE maps."""

import numpy as np
from sklearn.manifold import TSNE

from anxdb.arrays import Floats

PERPLEXITY = 30
TSNE_ITERATIONS = 400
LEAST_POINTS = 10


def embed(X: Floats, seed: int) -> Floats:
    """Two t-SNE coordinates for each row (van der Maaten and Hinton 2008). It needs `LEAST_POINTS` rows."""
    # A single column has no second principal component to start from, and equal rows have no first.
    start = "pca" if np.count_nonzero(np.ptp(X, axis=0)) > 1 else "random"
    perplexity = min(PERPLEXITY, (len(X) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=TSNE_ITERATIONS, init=start, angle=0.8, random_state=seed)
    return np.asarray(tsne.fit_transform(X), float)
