"""Whether a path lies inside a study's folder, allowing for links and relative paths."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from anxdb.errors import AnxdbError, Command

STORE = "store"
# The record's journal goes by its name, with an ending.
_OWN_FILES = ("study.toml", "record.sqlite", "secret.key", "withdrawn.txt", ".gitignore")
_OWN_FOLDERS = (STORE, "pipelines", "reports", "report", "locks")


def touches_study(root: Path, path: Path) -> bool:
    """Whether writing a file or a tree of files at `path` could change anything in the study."""
    parts = [root, *_linked_parts(root)]
    if any(_is_within(part, path) for part in parts):
        return True
    for each in [path, *path.rglob("*")] if path.is_dir() else [path]:
        is_way_in = each == path or each.is_symlink()
        if is_way_in and any(_is_within(place, part) for place in _places(each) for part in parts):
            return True
        is_hard_link = each.is_file() and each.stat().st_nlink > 1
        if is_hard_link and any(_same(each, file) for part in parts for file in part.rglob("*")):
            return True
    return False


def is_studys_own(root: Path, path: Path) -> bool:
    """Whether `path` is, or would be mistaken for, one of the study's own files."""
    parts = _linked_parts(root)
    for place in _places(path):
        if any(_is_within(place, part) for part in parts):
            return True
        for each in (place, *place.parents):
            # Windows and macOS ignore case, and Windows a final dot or space.
            name = each.name.casefold().rstrip(". ")
            if (name in _OWN_FOLDERS or name.startswith(_OWN_FILES)) and _same(each.parent, root):
                return True
    return False


def check_stored_paths(root: Path, paths: Iterable[str]) -> None:
    """Refuse a record that lists a file outside the study's store, by its path or through a link."""
    store = _real(root / STORE)

    @cache
    def links_in(folder: str) -> set[str] | None:
        if not _real(root / folder).is_relative_to(store):
            return None
        try:
            with os.scandir(root / folder) as entries:
                return {entry.name.casefold() for entry in entries if entry.is_symlink()}
        except OSError:  # Missing files are for `anxdb check` to report.
            return set()

    for path in paths:
        folder, _, name = path.rpartition("/")
        plain = path.startswith(f"{STORE}/") and ".." not in path.split("/") and not set(path) & set("\\:\0")
        links = links_in(folder) if plain else None
        if links is None or (name.casefold() in links and not _real(root / path).is_relative_to(store)):
            raise AnxdbError(
                f"The record of {root} lists {path!r}, which leads outside its {STORE} folder, so the "
                "study was not read. If that is a link, put the file in its place.",
                Command("restore BACKUP", "If not, restore a backup"),
            )


def _linked_parts(root: Path) -> list[Path]:
    """Where the study's own files and folders really are, for those that are links, as to a larger disk."""
    return [_real(root / name) for name in (*_OWN_FILES, *_OWN_FOLDERS) if (root / name).is_symlink()]


def _places(path: Path) -> Iterator[Path]:
    """A path as given and with its link followed: a writer may replace a link, or write through it."""
    if path.is_symlink():
        yield _real(path.parent) / path.name
    yield _real(path)


def _is_within(place: Path, folder: Path) -> bool:
    return any(_same(each, folder) for each in (place, *place.parents))


def _same(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return first == second


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links.
