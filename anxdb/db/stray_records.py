"""Other copies of the record in a study's folder, as a sync client leaves when two computers wrote to it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from anxdb.db.storage import RECORD_FILE, Storage

_SQLITE_HEADER = b"SQLite format 3\0"
REMEDY = (
    f"If it holds work that {RECORD_FILE} lacks, copy the whole study elsewhere, and give it that name "
    "there to read it. Then delete it here."
)


def stray_records(study: Storage) -> dict[Path, set[str] | None]:
    """Each such copy with the stored files that it lists, or with None if it is too damaged to say."""
    own = None if study.settings.database else study.root / RECORD_FILE
    strays: dict[Path, set[str] | None] = {}
    for path in sorted(study.root.iterdir()):
        if path != own and path.is_file() and _is_sqlite(path):
            try:
                with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as record:
                    if record.execute("SELECT 1 FROM sqlite_master WHERE name = 'stored_files'").fetchone():
                        strays[path] = {row[0] for row in record.execute("SELECT path FROM stored_files")}
            except sqlite3.DatabaseError:
                strays[path] = None
    return strays


def _is_sqlite(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    except OSError:
        return False
