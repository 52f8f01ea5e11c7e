"""t tests of each feature between a dataset's two classes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from anxdb.learning.windows import CannotRunError
from anxdb.reporting.descriptions.data import DescribedData
from anxdb.statistics.contrasts import Contrast, contrast_people, contrast_windows, holm


def compare_classes(data: DescribedData, dataset: str) -> Iterator[dict[str, Any]]:
    """Rows of `feature_tests` for one dataset: over people, and over windows."""
    found: dict[str, dict[str, Contrast | None]] = {"people": {}, "windows": {}}
    for feature_set in data.feature_sets:
        with suppress(CannotRunError):
            features = data.windows.features(feature_set, (dataset,))
            samples = data.windows.samples((dataset,), features)
            for feature, values in zip(features, samples.X.T, strict=True):
                found["people"][feature] = contrast_people(values, samples.anxious, samples.person)
                found["windows"][feature] = contrast_windows(values, samples.anxious)
    for compares, contrasts in found.items():
        tested = {feature: each for feature, each in contrasts.items() if each}
        adjusted = holm(np.array([each.p_value for each in tested.values()])).tolist()
        for (feature, each), p_holm in zip(tested.items(), adjusted, strict=True):
            yield {
                "dataset": dataset,
                "feature": feature,
                "compares": compares,
                "p_holm": p_holm,
            } | each._asdict()
