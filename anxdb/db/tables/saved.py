"""Models kept for scoring new recordings."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column, relationship

from anxdb.db.tables.base import Base, belongs_to, check, now
from anxdb.db.tables.recordings import StoredFile


class SavedModelRow(Base):
    """A model's file and a copy of its card. Deleted if a contributor withdraws, not with its experiment."""

    __tablename__ = "saved_models"
    __table_args__ = (check("named", "name <> ''"),)

    name: Mapped[str] = mapped_column(unique=True)
    file_id: Mapped[int] = belongs_to("stored_files", unique=True)
    card: Mapped[dict[str, Any]]
    inputs: Mapped[dict[str, Any]]
    saved_at: Mapped[datetime] = mapped_column(default=now)

    file: Mapped[StoredFile] = relationship()
