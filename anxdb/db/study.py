"""A study: one folder with its settings, its record and its stored files."""

import getpass
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from sqlalchemy import URL, make_url
from sqlalchemy.orm import Session

from anxdb.db.audit import keep_audit_trail
from anxdb.db.engine import explaining_failures, open_engine
from anxdb.db.migrate import known_formats, stored_format
from anxdb.db.settings import Settings, find_study
from anxdb.errors import AnxdbError

if TYPE_CHECKING:
    import pandas as pd

RECORD_FILE = "record.sqlite"
KEY_FILE = "secret.key"

Parameters = Sequence[Any] | Mapping[str, Any] | None


def record_url(root: Path, settings: Settings) -> URL:
    """Where a study's record is."""
    if settings.database:
        return make_url(settings.database)
    return URL.create("sqlite", database=str(root / RECORD_FILE))


class Study:
    """An open study. It holds no lock between calls, so a notebook can keep it open all day.

    `path` defaults to $ANXDB_STUDY, or else the study at or above the working folder.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, *, accept_old: bool = False) -> None:
        self.root = Path(path or find_study()).expanduser().resolve()
        self.settings = Settings.read(self.root)
        self.timezone = ZoneInfo(self.settings.timezone)
        if not self.settings.database and not (self.root / RECORD_FILE).is_file():
            raise AnxdbError(
                f"{self.root / RECORD_FILE} is missing. Bring it back with: anxdb restore BACKUP"
            )
        self.url = record_url(self.root, self.settings)
        self.engine = open_engine(self.url)
        with self.read() as db:
            self.format = stored_format(db.connection())
        self._check_format(accept_old)

    def __repr__(self) -> str:
        return f"anxdb.open({str(self.root)!r})"

    def sql(self, query: str, parameters: Parameters = None) -> "pd.DataFrame":
        """Run DuckDB SQL on the study as it is now. `parameters` fill `?` or `$name` in the query."""
        from anxdb.db.query import snapshot

        with snapshot(self, query) as duck:
            return duck.execute(query, parameters).df()

    def rows(self, query: str, parameters: Parameters = None) -> list[dict[str, Any]]:
        """Like `sql`, but as plain Python values."""
        from anxdb.db.query import fetch_rows, snapshot

        with snapshot(self, query) as duck:
            return fetch_rows(duck, query, parameters)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A consistent view of the record. Keep it short: on SQLite, a commit waits for it."""
        with explaining_failures(self.url), Session(self.engine, info={"study": self}) as db:
            yield db

    @contextmanager
    def write(self, actor: str | None = None, reason: str | None = None) -> Iterator[Session]:
        """An audited transaction, all or nothing, and the only one writing while it lasts."""
        engine = self.engine.execution_options(writes=True)
        with (
            explaining_failures(self.url),
            Session(engine, expire_on_commit=False, info={"study": self}) as db,
            db.begin(),
        ):
            db.connection()
            if Settings.read(self.root).database != self.settings.database:
                raise AnxdbError(f"The record of {self.root} has just moved. Open the study again.")
            keep_audit_trail(db, actor or current_user(), reason)
            yield db

    @cached_property
    def secret(self) -> bytes:
        """The study's random key, for keyed hashes and signatures."""
        return (self.root / KEY_FILE).read_bytes()

    def _check_format(self, accept_old: bool) -> None:
        *older, newest = known_formats()
        if self.format is None:
            raise AnxdbError(f"{self.url} holds no anxdb record. Bring it back with: anxdb restore BACKUP")
        if self.format in older and not accept_old:
            raise AnxdbError(f"{self.root} is in an older format ({self.format}). Run: anxdb upgrade")
        if self.format not in (*older, newest):
            raise AnxdbError(
                f"{self.root} was written by a newer anxdb (format {self.format}; this one knows up to "
                f"{newest}). Install the newer program. The study was not changed."
            )


def current_user() -> str:
    """Who the audit trail names, unless someone has signed in."""
    return os.environ.get("ANXDB_USER") or getpass.getuser()


def study_of(db: Session) -> Study:
    """The study that a transaction belongs to."""
    study: Study = db.info["study"]
    return study
