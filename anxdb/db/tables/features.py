"""What extraction made: windows, their quality, and the files of their feature values."""

from typing import Any

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from anxdb.db.tables.base import Base, belongs_to, check
from anxdb.db.tables.recordings import StoredFile
from anxdb.recipe_files import Origin


class FeatureDefinition(Base):
    """What one feature means."""

    __tablename__ = "feature_definitions"

    name: Mapped[str] = mapped_column(unique=True)
    signal: Mapped[str]
    family: Mapped[str]
    feature_set: Mapped[str | None]
    unit: Mapped[str | None]
    meaning: Mapped[str]
    caveat: Mapped[str | None]


class StoredRecipe(Base):
    """A feature recipe as it was last run. Its files are the store's `collection`."""

    __tablename__ = "feature_recipes"

    name: Mapped[str] = mapped_column(unique=True)
    relation: Mapped[str] = mapped_column(unique=True)
    collection: Mapped[str] = mapped_column(unique=True)
    settings: Mapped[dict[str, Any]]
    origin: Mapped[Origin | None]
    code_version: Mapped[str]


class Extraction(Base):
    """One recipe run on one activity."""

    __tablename__ = "extractions"
    __table_args__ = (
        UniqueConstraint("recipe_id", "activity_id"),
        check("usable_windows", "usable_windows <= windows"),
    )

    recipe_id: Mapped[int] = belongs_to("feature_recipes")
    activity_id: Mapped[int] = belongs_to("activities")
    file_id: Mapped[int] = belongs_to("stored_files")
    inputs_hash: Mapped[str]
    # Counted here, so that an overview need not read every window.
    windows: Mapped[int]
    usable_windows: Mapped[int]
    usable_by_modality: Mapped[dict[str, Any]]
    warning: Mapped[str | None]

    file: Mapped[StoredFile] = relationship()


class Window(Base):
    """A window's quality. For each modality: its problem or null, then its coverage and the rest."""

    __tablename__ = "windows"
    __table_args__ = (
        UniqueConstraint("extraction_id", "start_s"),
        check("start", "start_s >= 0"),
    )

    extraction_id: Mapped[int] = belongs_to("extractions")
    start_s: Mapped[float]
    quality: Mapped[dict[str, Any]]
