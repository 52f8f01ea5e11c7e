"""Checking what staff type, and showing times back to them."""

from datetime import datetime

from sqlalchemy.orm import Session

from anxdb.db.storage import study_of
from anxdb.errors import AnxdbError

MAX_NAME_LENGTH = 100
MAX_TEXT_LENGTH = 10_000


def clean_name(name: str, what: str) -> str:
    """A code or short name, with its spacing tidied."""
    name = " ".join(clean_text(name, what, MAX_NAME_LENGTH).split())
    if not name.isprintable():
        raise AnxdbError(f"The {what} {name!r} has a character that cannot be shown. Type it again.")
    return name


def clean_text(text: str, what: str, limit: int = MAX_TEXT_LENGTH) -> str:
    """Free text that is neither empty nor too long."""
    text = text.replace("\0", "").strip()
    if not text:
        raise AnxdbError(f"The {what} is empty. Give one.")
    if len(text) > limit:
        raise AnxdbError(f"The {what} has {len(text):,} characters. Shorten it to {limit:,} or fewer.")
    return text


def local_time(db: Session, instant: datetime) -> str:
    """An instant on the lab's own clock."""
    return f"{instant.astimezone(study_of(db).timezone):%Y-%m-%d %H:%M:%S}"
