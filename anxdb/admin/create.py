"""Making a new, empty study."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from anxdb.db.disk import PRIVATE_FILE, new_folder, replacing
from anxdb.db.migrate import migrate
from anxdb.db.settings import Settings
from anxdb.db.storage import RECORD_FILE, Storage, record_url, write_new_key
from anxdb.stages.extract.run import store_definitions


@contextmanager
def drafting_study(root: Path, timezone: str) -> Iterator[Storage]:
    """Yield a new study to fill. It appears at `root` only if the block succeeds."""
    settings = Settings(timezone)
    with new_folder(root) as draft:
        write_new_key(draft)
        with replacing(draft / ".gitignore") as ignored:
            ignored.write_text("# Participants' data must not be committed.\n*\n", encoding="utf-8")
        (draft / RECORD_FILE).touch(PRIVATE_FILE)
        migrate(record_url(draft, settings))
        settings.write(draft)
        study = Storage(draft)
        with study.write() as db:
            store_definitions(db)
        yield study
