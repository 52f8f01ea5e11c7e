"""Taking a withdrawn person's code out of the free text that belongs to others."""

import re
from collections.abc import Collection
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from anxdb.db.models.custody import AuditEvent
from anxdb.db.models.people import LabSession, Note
from anxdb.db.models.recordings import Exclusion, SignalFile

REPLACEMENT = "[withdrawn]"
_FREE_TEXT = (Note.text, Exclusion.reason, SignalFile.source_name, AuditEvent.reason)
_FREE_TEXT_KEYS = {column.key for column in _FREE_TEXT}


def scrub_mentions(db: Session, name: str, own_sessions: Collection[int]) -> None:
    """Replace `name` wherever staff typed it as a word, in rows and in their history.

    A code that is only digits cannot be told from any other number, so it is replaced only in the notes of
    the person's own sessions.
    """
    word = re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", re.IGNORECASE)
    own_only = name.isdigit()
    for column in (Note.text,) if own_only else _FREE_TEXT:
        table = column.class_
        scope = [Note.session_id.in_(own_sessions)] if own_only else []
        for row_id, value in db.execute(select(table.id, column).where(column.is_not(None), *scope)).all():
            if word.search(value):
                db.execute(update(table).filter_by(id=row_id).values({column: word.sub(REPLACEMENT, value)}))

    sessions = db.execute(select(LabSession.id, LabSession.code).where(LabSession.id.in_(own_sessions))).all()
    for session_id, code in sessions:
        if word.search(code) and not own_only:
            db.execute(update(LabSession).filter_by(id=session_id).values(code=f"session-{session_id}"))

    scope = [AuditEvent.id.in_(note_events(db, own_sessions))] if own_only else []
    history = select(
        AuditEvent.id, AuditEvent.table_name, AuditEvent.row_id, AuditEvent.before, AuditEvent.after
    )
    for event_id, table_name, row_id, *values in db.execute(history.where(*scope)).all():
        keys = {"code"} if table_name == "sessions" and row_id in own_sessions else _FREE_TEXT_KEYS
        before, after = (_scrubbed(each, keys, word) for each in values)
        if [before, after] != values:
            db.execute(update(AuditEvent).filter_by(id=event_id).values(before=before, after=after))


def note_events(db: Session, sessions: Collection[int]) -> list[int]:
    """The audit events of these sessions' notes."""
    notes = select(Note.id).where(Note.session_id.in_(sessions))
    return list(
        db.scalars(
            select(AuditEvent.id).where(AuditEvent.table_name == "notes", AuditEvent.row_id.in_(notes))
        )
    )


def _scrubbed(values: dict[str, Any] | None, keys: set[str], word: re.Pattern[str]) -> dict[str, Any] | None:
    return values and {
        key: word.sub(REPLACEMENT, value) if key in keys and isinstance(value, str) else value
        for key, value in values.items()
    }
