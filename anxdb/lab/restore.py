"""Bringing a backup back."""

import json
import sqlite3
from contextlib import suppress
from pathlib import Path

from sqlalchemy import select

from anxdb.db.copying import copy_sqlite, fill_record
from anxdb.db.disk import PRIVATE_FILE, make_folder, new_folder, scratch_folder
from anxdb.db.locks import exclusively
from anxdb.db.migrate import migrate
from anxdb.db.models.custody import Copy, Withdrawal
from anxdb.db.settings import SETTINGS_FILE, Settings
from anxdb.db.store import STORE, sweep
from anxdb.db.study import KEY_FILE, RECORD_FILE, Study, record_url
from anxdb.errors import AnxdbError
from anxdb.hashing import hash_file
from anxdb.lab.backup import MANIFEST, backup_or_rescue, copy_file, own_files
from anxdb.lab.copies import record_copy
from anxdb.lab.withdrawal import repeat_withdrawals, withdrawn_hashes
from anxdb.progress import track


def restore(source: Path, root: Path) -> Path | None:
    """Verify a backup, then make it the study at `root`. Those who have withdrawn from that study stay out.

    A study that is already there is copied first, and that copy's folder is returned.
    """
    checksums = _manifest(source)
    if not any((root / name).exists() for name in (SETTINGS_FILE, KEY_FILE)):
        with new_folder(root) as draft:
            _unpack(source, checksums, draft)
        return None
    if (root / KEY_FILE).exists() and hash_file(root / KEY_FILE) != checksums[KEY_FILE]:
        raise AnxdbError(f"{source} is a backup of another study than {root}. Restore it to a new folder.")
    if not (root / SETTINGS_FILE).exists():
        copy_file(source / SETTINGS_FILE, root / SETTINGS_FILE)
    settings = Settings.read(root)
    with exclusively(root):
        safety = backup_or_rescue(root)
        with scratch_folder(root / STORE) as scratch:
            restored = _unpack(source, checksums, scratch)
            withdrawn = withdrawn_hashes(root)
            with suppress(AnxdbError):  # An unreadable record is the usual reason to restore.
                withdrawn |= _carry_over(Study(root, accept_old=True), restored)
            with restored.write() as db:
                record_copy(db, "backup", safety)
            repeat_withdrawals(restored, withdrawn)
            _take_over(restored, root, settings)
        sweep(Study(root))
    return safety


def _manifest(source: Path) -> dict[str, str]:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        checksums = json.loads((source / MANIFEST).read_bytes())
        if isinstance(checksums, dict) and KEY_FILE in checksums:
            return checksums
    raise AnxdbError(f"{source} is not a backup: it has no readable {MANIFEST}. Name one backup's folder.")


def _unpack(source: Path, checksums: dict[str, str], folder: Path) -> Study:
    for name, sha256 in track(checksums.items(), "Verifying"):
        inside = (folder / name).resolve().is_relative_to(folder.resolve())
        if not (inside and (source / name).is_file() and copy_file(source / name, folder / name) == sha256):
            raise AnxdbError(
                f"{source / name} is missing or has changed. Nothing was restored. Use another backup."
            )
    migrate(Study(folder, accept_old=True).url)
    study = Study(folder)
    with study.write() as db:
        record_copy(db, "backup", source)
    return study


def _carry_over(current: Study, restored: Study) -> set[str]:
    """Note the copies made since the backup, which a later withdrawal must list. Returns who withdrew."""
    with current.read() as old, restored.write() as new:
        known = set(new.scalars(select(Copy.location)))
        for copy in old.execute(select(Copy.kind, Copy.location, Copy.made_at, Copy.last_participant_id)):
            if copy.location not in known:
                new.add(Copy(**copy._asdict()))
        return set(old.scalars(select(Withdrawal.code_hash)))


def _take_over(restored: Study, root: Path, settings: Settings) -> None:
    """Files go in first and the record last, so that the study is whole whenever this is stopped."""
    stored = [path for path in (restored.root / STORE).rglob("*") if path.is_file()]
    for name in [path.relative_to(restored.root) for path in stored] + own_files(restored.root):
        make_folder((root / name).parent)
        (restored.root / name).replace(root / name)
    if settings.database:
        with restored.read() as db:
            fill_record(record_url(root, settings), db.connection())
        return
    (root / RECORD_FILE).touch(PRIVATE_FILE)
    try:
        copy_sqlite(restored.root / RECORD_FILE, root / RECORD_FILE)
    except sqlite3.DatabaseError:  # The old record is too damaged even to be overwritten.
        (root / f"{RECORD_FILE}-journal").unlink(missing_ok=True)
        (restored.root / RECORD_FILE).replace(root / RECORD_FILE)
