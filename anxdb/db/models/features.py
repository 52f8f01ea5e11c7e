"""What extraction made: windows, their quality, and the files of their feature values."""

from typing import Any

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from anxdb.db.models.base import Base, belongs_to


class FeatureDefinition(Base):
    """What one feature means."""

    __tablename__ = "feature_definitions"

    name: Mapped[str] = mapped_column(unique=True)


class StoredRecipe(Base):
    """A feature recipe as it was last run."""

    __tablename__ = "feature_recipes"

    name: Mapped[str] = mapped_column(unique=True)
    settings: Mapped[dict[str, Any]]
    digest: Mapped[str]


class Extraction(Base):
    """One recipe run on one activity. It is current while `inputs_hash` is the activity's."""

    __tablename__ = "extractions"
    __table_args__ = (UniqueConstraint("recipe_id", "activity_id"),)

    recipe_id: Mapped[int] = belongs_to("feature_recipes")
    activity_id: Mapped[int] = belongs_to("activities")
    file_id: Mapped[int] = belongs_to("stored_files")
    inputs_hash: Mapped[str]
