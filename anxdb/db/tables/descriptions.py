"""The numbers behind a report that SQL cannot work out: counts of windows, tests, maps and distances."""

from typing import Any

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from anxdb.db.tables.base import Base, belongs_to, check

# Both methods cost far more than in proportion to their windows, so they work on samples.
MAPPED_WINDOWS = 750
"""The most windows on one t-SNE map, shared equally among the datasets."""
MEASURED_WINDOWS = 500
"""The most windows of one dataset that a distance is measured on."""


class Description(Base):
    """One set of a report's statistics. Experiments with the same data and settings share it."""

    __tablename__ = "descriptions"
    __table_args__ = (check("part", "part IN ('classes', 'similarity', 'recipes')"),)

    part: Mapped[str]
    inputs_hash: Mapped[str] = mapped_column(unique=True)


class DescribedExperiment(Base):
    """Links an experiment to a set of statistics that its report uses, and says what they depend on."""

    __tablename__ = "described_experiments"
    __table_args__ = (UniqueConstraint("experiment_id", "description_id"),)

    experiment_id: Mapped[int] = belongs_to("experiments")
    description_id: Mapped[int] = belongs_to("descriptions")
    inputs: Mapped[dict[str, Any]]


class WindowCount(Base):
    """Window counts for an activity and feature set, by reason for exclusion."""

    __tablename__ = "window_counts"

    description_id: Mapped[int] = belongs_to("descriptions")
    activity_id: Mapped[int] = belongs_to("activities")
    dataset: Mapped[str]
    label: Mapped[int]
    feature_set: Mapped[str]
    lost_to: Mapped[str | None]
    windows: Mapped[int]


class FeatureTest(Base):
    """A t test of one feature between the two classes of a dataset."""

    __tablename__ = "feature_tests"
    __table_args__ = (check("p_value", "p_value BETWEEN 0 AND 1"),)

    description_id: Mapped[int] = belongs_to("descriptions")
    dataset: Mapped[str]
    feature: Mapped[str]
    compares: Mapped[str]
    paired: Mapped[bool]
    t: Mapped[float]
    cohens_d: Mapped[float]
    p_value: Mapped[float]
    p_holm: Mapped[float]
    n_anxious: Mapped[int | None]
    n_non_anxious: Mapped[int | None]
    degrees_of_freedom: Mapped[float | None]
    cohens_d_low: Mapped[float | None]
    cohens_d_high: Mapped[float | None]


class MapPoint(Base):
    """One sampled window's place on a feature set's t-SNE map."""

    __tablename__ = "tsne_points"

    description_id: Mapped[int] = belongs_to("descriptions")
    activity_id: Mapped[int] = belongs_to("activities")
    start_s: Mapped[float]
    dataset: Mapped[str]
    feature_set: Mapped[str]
    x: Mapped[float]
    y: Mapped[float]


class DatasetDistance(Base):
    """The optimal transport distance between two datasets on one feature set."""

    __tablename__ = "dataset_distances"
    __table_args__ = (check("otdd", "otdd >= 0"),)

    description_id: Mapped[int] = belongs_to("descriptions")
    first_dataset: Mapped[str]
    second_dataset: Mapped[str]
    feature_set: Mapped[str]
    otdd: Mapped[float]


class RecipeStep(Base):
    """A fixed model's result after changing one more setting from the paper's to the default."""

    __tablename__ = "recipe_steps"

    description_id: Mapped[int] = belongs_to("descriptions")
    step: Mapped[int]
    change: Mapped[str]
    train: Mapped[str]
    test: Mapped[str]
    auroc: Mapped[float]
    recall_anxious: Mapped[float]
    recall_non_anxious: Mapped[float]
