"""How alike the datasets are on each feature set, from seeded samples of their windows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from anxdb.db.tables.descriptions import MAPPED_WINDOWS, MEASURED_WINDOWS, DatasetDistance, MapPoint
from anxdb.learning.windows import CannotRunError, LabelledWindows
from anxdb.parallel import Workers
from anxdb.progress import track
from anxdb.reporting.descriptions.data import DescribedData, NewRows
from anxdb.statistics.distances import otdd
from anxdb.statistics.scaling import standardise
from anxdb.statistics.tsne import LEAST_POINTS, embed

SEED = 0

FeatureSetSamples = tuple[str, dict[str, LabelledWindows]]
"""A feature set, and a sample of each dataset that has it."""


def describe_similarity(data: DescribedData) -> NewRows:
    """A t-SNE map of all datasets, and the distance between every two, for each feature set."""
    drawn = [(name, samples) for name in data.feature_sets if (samples := _draw(data, name))]
    rows: NewRows = {MapPoint: [], DatasetDistance: []}
    with threadpool_limits(1):
        measured = Workers().map(_measure, drawn, prefer="threads")
        for points, distances in track(measured, "Comparing datasets", len(drawn)):
            rows[MapPoint] += points
            rows[DatasetDistance] += distances
    return rows


def _draw(data: DescribedData, feature_set: str) -> dict[str, LabelledWindows]:
    """Each dataset's sample, shuffled, and standardised together with the others."""
    drawn = {}
    pools = [(name,) for name in data.names if data.windows.rows((name,)).any()]
    for dataset in data.names:
        with suppress(CannotRunError):
            features = data.windows.features(feature_set, *pools)
            samples = data.windows.samples((dataset,), features)
            drawn[dataset] = samples[np.random.default_rng(SEED).permutation(len(samples))[:MEASURED_WINDOWS]]
    if not drawn:
        return {}
    X = standardise(np.vstack([each.X for each in drawn.values()]))
    blocks = np.split(X, np.cumsum([len(each) for each in drawn.values()])[:-1])
    return {name: replace(each, X=block) for (name, each), block in zip(drawn.items(), blocks, strict=True)}


def _measure(task: FeatureSetSamples) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    feature_set, drawn = task
    distances = [
        {
            "feature_set": feature_set,
            "first_dataset": first,
            "second_dataset": second,
            "otdd": otdd(one.X, one.anxious, other.X, other.anxious),
        }
        for (first, one), (second, other) in combinations(drawn.items(), 2)
    ]
    return list(_map_points(feature_set, drawn)), distances


def _map_points(feature_set: str, drawn: dict[str, LabelledWindows]) -> Iterator[dict[str, Any]]:
    share = max(1, MAPPED_WINDOWS // len(drawn))
    mapped = {name: each[np.arange(min(share, len(each)))] for name, each in drawn.items()}
    X = np.vstack([each.X for each in mapped.values()])
    if len(X) < LEAST_POINTS:
        return
    windows = (
        {"feature_set": feature_set, "dataset": name, "activity_id": activity, "start_s": start_ms / 1000}
        for name, each in mapped.items()
        for activity, start_ms in zip(each.activity.tolist(), each.start_ms.tolist(), strict=True)
    )
    for window, (x, y) in zip(windows, embed(X, SEED).tolist(), strict=True):
        yield window | {"x": x, "y": y}
