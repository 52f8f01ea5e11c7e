"""Exporting a study's relations, and noting where the copy went."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from anxdb.db.disk import INCOMPLETE, new_folder
from anxdb.db.locks import exclusively
from anxdb.db.outside_copies import record_copy
from anxdb.db.query import relation_names, snapshot
from anxdb.db.storage import Storage
from anxdb.errors import AnxdbError, Command, Option, suggest
from anxdb.reporting.export_formats import ExportFormat, write_database, write_folder

# These only lay out one experiment for the report scripts.
_LAYOUT_PREFIX = "reported_"


def export(
    study: Storage, path: Path | None = None, kind: ExportFormat | None = None, only: Sequence[str] = ()
) -> Path:
    """Copy the relations, or `only` some, to a new DuckDB file or folder, by default beside the study."""
    kind = kind or _format_of(path)
    path = (path or _default_path(study, kind)).resolve()
    relations = _relations(study, only)
    # The backup lock keeps a withdrawal out until the copy is on record, so that the withdrawal lists it.
    with exclusively(study.root, "backup"), snapshot(study, *relations) as duck:
        if kind != "duckdb":
            with new_folder(path) as draft:
                write_folder(duck, relations, draft, kind)
                record_copy(study, "export", path)
            return path
        if path.exists():
            raise AnxdbError(f"{path} already exists, and was left as it is. Choose another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        # DuckDB insists on creating its file and log itself, so they are kept private by their folder.
        with TemporaryDirectory(INCOMPLETE, f"{path.name}-", dir=path.parent) as folder:
            write_database(duck, relations, draft := Path(folder) / "export.duckdb")
            record_copy(study, "export", path)
            draft.rename(path)
    return path


def _format_of(path: Path | None) -> ExportFormat:
    if path and path.suffix.lower() in (".csv", ".parquet", ".xlsx"):
        raise AnxdbError(
            f"{path} cannot hold every relation.",
            Option("format", "csv or parquet", when="For a folder of files"),
            Command("sql QUERY --format csv --out FILE", "Save one query's rows"),
        )
    return "duckdb"


def _default_path(study: Storage, kind: ExportFormat) -> Path:
    name = f"{study.root.name}-export-{datetime.now(study.timezone):%Y%m%d-%H%M%S}"
    return study.root.with_name(f"{name}.duckdb" if kind == "duckdb" else f"{name}-{kind}")


def _relations(study: Storage, only: Sequence[str]) -> list[str]:
    known = relation_names(study)
    for name in only:
        if name.lower() not in known:
            raise AnxdbError(
                f"There is no relation {name!r}, so nothing was exported. {suggest(name, known)}"
            )
    wanted = {name.lower() for name in only}
    return [name for name in known if name in wanted or not (wanted or name.startswith(_LAYOUT_PREFIX))]
