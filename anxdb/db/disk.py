"""Writing files and folders so that they are private, and either whole or absent."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from anxdb.errors import AnxdbError

PRIVATE_FOLDER = 0o700
PRIVATE_FILE = 0o600
# A kill can leave a draft folder, with participants' data in it, so it is never hidden.
INCOMPLETE = ".anxdb-incomplete"


def make_folder(path: Path) -> None:
    """Make a folder and its missing parents, each for its owner alone."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(PRIVATE_FOLDER, exist_ok=True)
        _sync_folder(path.parent)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It becomes `path`, durably, only if the block succeeds."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise AnxdbError(f"{path} cannot be written. Name a plain file in a folder that exists.")
    draft = path.with_name(f".draft-{uuid4().hex[:8]}-{path.name}")
    try:
        draft.touch(PRIVATE_FILE)
        yield draft
        draft.chmod(PRIVATE_FILE)
        with draft.open("rb+") as file:
            _sync(file.fileno())
        draft.replace(path)
        _sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder to fill. It becomes `path`, absent or empty until then, if the block succeeds."""
    path = path.resolve()
    # An existing folder is filled from inside: a shell may be standing in it, or a drive mounted on it.
    draft = (path if path.exists() else path.parent) / f"{path.name}{INCOMPLETE}"
    if path.exists() and (not path.is_dir() or set(path.iterdir()) - {draft}):
        raise AnxdbError(f"{path} already exists and is not an empty folder. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(draft, ignore_errors=True)
    try:
        make_folder(draft)
        yield draft
        if draft.parent == path:
            path.chmod(PRIVATE_FOLDER)
            for child in sorted(draft.iterdir(), key=lambda child: child.suffix == ".toml"):
                child.rename(path / child.name)
        else:
            draft.rename(path)
        _sync_folder(draft.parent)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A private folder in `parent` that is removed afterwards."""
    make_folder(parent)
    with TemporaryDirectory(prefix=".scratch-", dir=parent) as folder:
        yield Path(folder)


def _sync_folder(path: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder, and makes renames durable itself.
        descriptor = os.open(path, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # On macOS, fsync leaves the data in the drive's cache. Some network drives offer nothing better.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)
