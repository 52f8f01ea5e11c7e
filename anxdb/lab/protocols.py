"""The protocol that a study or one of its sessions follows."""

from sqlalchemy.orm import Session

from anxdb.db.storage import study_of
from anxdb.db.tables.activities import Activity
from anxdb.protocols import Protocol


def load_protocol(db: Session, name: str | None = None) -> Protocol:
    """The named protocol or the study's own, read once in a transaction."""
    study = study_of(db)
    name = name or study.settings.protocol
    loaded: dict[str, Protocol] = db.info.setdefault("protocols", {})
    if name not in loaded:
        loaded[name] = Protocol.load(name, study.root)
    return loaded[name]


def protocol_of(db: Session, activity: Activity) -> Protocol:
    """The protocol of an activity's session, or else the study's own."""
    return load_protocol(db, activity.session.protocol if activity.session else None)
