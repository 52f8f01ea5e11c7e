"""Where a report goes, and replacing an earlier one there without touching anything else."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from anxdb.db.disk import make_folder, replacing
from anxdb.db.settings import REPORT_FOLDER
from anxdb.errors import AnxdbError
from anxdb.hashing import hash_values

PAGE = "index.html"
MANIFEST = ".anxdb-report"
_REPORT_FILE = re.compile(r"index\.html|methods\.txt|(tables|figures)/[^/\\.][^/\\]*")
_DEVICE_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def report_folder(root: Path, experiment: str) -> Path:
    """An experiment's default folder. A name that has to be altered gets a hash, so that no two share one."""
    name = re.sub(r"[^a-z0-9_-]+", "-", experiment.lower()).strip("-")[:60]
    if name != experiment or _DEVICE_ON_WINDOWS.fullmatch(name):
        name = f"{name}-{hash_values(experiment)[:6]}".lstrip("-")
    return root / REPORT_FOLDER / name


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace each file whole, the page last, and remove what only the earlier report had."""
    manifest = folder / MANIFEST
    listed = manifest.read_text(encoding="utf-8", errors="replace").splitlines() if manifest.exists() else []
    earlier = set(filter(_REPORT_FILE.fullmatch, listed))
    for name in files.keys() - earlier:
        if (folder / name).exists():
            raise AnxdbError(
                f"{folder / name} exists and is not from an earlier report, so nothing was written. "
                "Move it, or choose another folder with --out."
            )
    for name in files:
        make_folder((folder / name).parent)
    # Listed before they are written, so that the files of an interrupted report are known as its own.
    _write_manifest(manifest, earlier | files.keys())
    for name in sorted(files, key=lambda name: name == PAGE):
        with replacing(folder / name) as draft:
            draft.write_bytes(files[name])
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
    _write_manifest(manifest, files)


def _write_manifest(path: Path, names: Iterable[str]) -> None:
    with replacing(path) as draft:
        draft.write_text("".join(f"{name}\n" for name in sorted(names)), encoding="utf-8")
