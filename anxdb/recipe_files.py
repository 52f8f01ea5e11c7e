"""Finding and reading recipe files, and remembering which one a recipe came from."""

import tomllib
from pathlib import Path
from typing import Any, TypedDict

from anxdb.bundled import PIPELINES
from anxdb.errors import AnxdbError

MAX_RECIPE_BYTES = 1_000_000


class Origin(TypedDict):
    """A recipe's file (by name or path), what that said, and the settings that the caller then overrode."""

    source: str
    values: dict[str, Any]
    overridden: list[str]


def available(folder: str, study_root: Path | None = None) -> dict[str, Path]:
    """The recipe files in one folder of pipelines/, by name. A study's own hide the bundled ones."""
    roots = [PIPELINES, study_root / "pipelines"] if study_root else [PIPELINES]
    return {path.stem: path for root in roots for path in sorted((root / folder).glob("*.toml"))}


def read_values(path: Path) -> dict[str, Any]:
    """What a recipe file says, unchecked."""
    if path.stat().st_size > MAX_RECIPE_BYTES:
        raise AnxdbError(f"{path} is over {MAX_RECIPE_BYTES:,} bytes, the limit for a recipe.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise AnxdbError(f"{path} is not TOML in UTF-8: {error}.") from None


def source_of(path: Path, folder: str, study_root: Path) -> str:
    """How a study refers to a recipe file, so that the reference survives moving the study."""
    known = available(folder, study_root).get(path.stem)
    if known and known.resolve() == path:
        return path.stem
    return (path.relative_to(study_root) if path.is_relative_to(study_root) else path).as_posix()


def find_source(source: str, folder: str, study_root: Path) -> Path | None:
    """The file that `source_of` named, if it is still there."""
    path = available(folder, study_root).get(source, study_root / source)
    return path if path.is_file() else None
