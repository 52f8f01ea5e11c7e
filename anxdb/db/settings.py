"""A study's settings file, and finding a study by it."""

import os
import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from anxdb.db.disk import replacing
from anxdb.errors import AnxdbError, Command

SETTINGS_FILE = "study.toml"
# Reports are written here by default.
REPORT_FOLDER = "report"


@dataclass(frozen=True)
class Settings:
    """What study.toml says."""

    timezone: str
    protocol: str = "paper"
    database: str | None = None

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise AnxdbError(
                f"{self.timezone!r} is not a time zone. Give a name such as Asia/Kolkata or UTC."
            ) from None

    @classmethod
    def read(cls, root: Path) -> Self:
        """The settings of the study in `root`."""
        path = root / SETTINGS_FILE
        if not path.is_file():
            raise AnxdbError(
                f"{root} is not a study: it has no {SETTINGS_FILE}.", Command("init DIR", "Make one")
            )
        try:
            values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            if wrong := [name for name, value in values.items() if not isinstance(value, str)]:
                raise TypeError(f"{wrong[0]} is not text")
            return cls(**values)
        except (ValueError, TypeError) as error:
            raise AnxdbError(
                f"{path} cannot be read ({error}). It takes timezone, protocol and database, each in quotes."
            ) from None

    def write(self, root: Path) -> None:
        """Replace the settings of the study in `root`."""
        import tomli_w

        with replacing(root / SETTINGS_FILE) as draft:
            values = {name: value for name, value in asdict(self).items() if value is not None}
            draft.write_text(tomli_w.dumps(values), encoding="utf-8")


def find_study() -> Path:
    """The study that $ANXDB_STUDY names, or else the one at or above the working folder."""
    if named := os.environ.get("ANXDB_STUDY"):
        return Path(named)
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / SETTINGS_FILE).is_file():
            return folder
    raise AnxdbError(
        "There is no study here.", Command("-C DIR", "Name one"), Command("init DIR", "Or make one")
    )
