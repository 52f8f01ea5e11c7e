"""The relations that SQL can name. Each is a commented script in relations/."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_COLUMN_COMMENT = re.compile(r"^-- (\w+): (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Relation:
    """A view, with the comments at the top of its script: what a row is, then `-- column: meaning`."""

    script: str

    @property
    def description(self) -> str:
        return self.script.splitlines()[0].removeprefix("-- ")

    @property
    def column_comments(self) -> dict[str, str]:
        return dict(_COLUMN_COMMENT.findall(self.script))


@cache
def scripted_relations() -> dict[str, Relation]:
    """Every relation that has a script, by name."""
    scripts = sorted(Path(__file__).with_name("relations").glob("*.sql"))
    return {path.stem: Relation(path.read_text(encoding="utf-8")) for path in scripts}


def sql_text(value: object) -> str:
    """A value as a SQL string literal, for the places where DuckDB takes no parameter."""
    return "'" + str(value).replace("'", "''") + "'"


def sql_name(name: str) -> str:
    """A quoted SQL identifier."""
    return '"' + name.replace('"', '""') + '"'
