"""Each dataset's two classes: how many windows they keep and lose, and how their features differ."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from anxdb.db.query import query_rows
from anxdb.db.tables.descriptions import FeatureTest, WindowCount
from anxdb.features.definitions import FEATURES_BY_NAME
from anxdb.learning.windows import CannotRunError
from anxdb.reporting.descriptions.subject import DescribedData, NewRows
from anxdb.statistics.contrasts import Contrast, contrast_people, contrast_windows, holm

_QUALITY = """
select activity_id, label, columns('.*_problem'), count(*) as windows
from {relation}
where label is not null
group by all
order by all
"""


def describe_classes(subject: DescribedData) -> NewRows:
    """Window counts and t tests for every dataset."""
    quality = query_rows(subject.study, _QUALITY.format(relation=subject.features.relation))
    counts: list[dict[str, Any]] = []
    for dataset in subject.names:
        activities = subject.datasets.activities_of([dataset])
        own = [row for row in quality if row["activity_id"] in activities]
        for feature_set in subject.feature_sets:
            counts += _count_windows(subject, dataset, feature_set, own)
    return {
        WindowCount: counts,
        FeatureTest: [row for name in subject.names for row in _tests(subject, name)],
    }


def _count_windows(
    subject: DescribedData, dataset: str, feature_set: str, quality: list[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    features = subject.recipe.sets_of(feature_set)[0].features
    analysed: Counter[int] = Counter()
    try:
        features = subject.windows.features(feature_set, (dataset,))
        analysed.update(subject.windows.samples((dataset,), features).activity.tolist())
        otherwise = _other_loss(subject)
    except CannotRunError as error:
        otherwise = str(error)
    signals = sorted({FEATURES_BY_NAME[name].signal for name in features if name in FEATURES_BY_NAME})
    fates: Counter[tuple[int, str | None]] = Counter()
    for row in quality:
        problems = (f"{signal.upper()}, {why}" for signal in signals if (why := row[f"{signal}_problem"]))
        fates[row["activity_id"], next(problems, otherwise)] += row["windows"]
    for activity, windows in analysed.items():
        fates[activity, otherwise] -= windows
        fates[activity, None] = windows
    labels = {row["activity_id"]: row["label"] for row in quality}
    for (activity, lost_to), windows in (+fates).items():
        place = {"dataset": dataset, "feature_set": feature_set, "activity_id": activity}
        yield place | {"label": labels[activity], "lost_to": lost_to, "windows": windows}


def _other_loss(subject: DescribedData) -> str:
    """Why a window with good signals may still not be analysed."""
    reasons = {
        "baseline": ["used as a baseline, or has none"],
        "other-activities": ["no other activity to calibrate against"],
    }.get(subject.recipe.calibration.against, [])
    return ", or ".join(reasons + ["a feature is undefined"] * (subject.recipe.undefined == "drop"))


def _tests(subject: DescribedData, dataset: str) -> Iterator[dict[str, Any]]:
    found: dict[str, dict[str, Contrast | None]] = {"people": {}, "windows": {}}
    for feature_set in subject.feature_sets:
        with suppress(CannotRunError):
            features = subject.windows.features(feature_set, (dataset,))
            samples = subject.windows.samples((dataset,), features)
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
