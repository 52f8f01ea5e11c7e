"""Keeping track of backups and exports, so that a withdrawal can say where a person remains."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from anxdb.db.models.custody import Copy
from anxdb.db.models.people import Participant


def record_copy(db: Session, kind: Literal["backup", "export"], path: Path) -> None:
    """Note that everyone now in the study has been copied to `path`."""
    last = db.scalar(select(func.max(Participant.id))) or 0
    db.add(Copy(kind=kind, location=str(path.resolve()), last_participant_id=last))


def copies_holding(db: Session, participant_id: int) -> Sequence[Copy]:
    """The backups and exports made since a participant was enrolled."""
    return db.scalars(select(Copy).where(Copy.last_participant_id >= participant_id).order_by(Copy.id)).all()
