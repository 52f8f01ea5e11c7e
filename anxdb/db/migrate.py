"""The record's format version, and moving it forward."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import URL, Connection, inspect, text

from anxdb import bundled
from anxdb.db.engine import explaining_failures, open_engine
from anxdb.errors import AnxdbError


def known_formats() -> list[str]:
    """The revisions that this program knows, oldest first. From file names: Alembic is slow to load."""
    return sorted(path.name.split("_")[0] for path in (bundled.MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_format(connection: Connection) -> str | None:
    """The revision that a database is at, if it holds a record at all."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def migrate(url: URL) -> None:
    """Bring a database, empty or old, to the newest format in one transaction."""
    with migrating(url, "head"):
        pass


@contextmanager
def migrating(url: URL, revision: str) -> Iterator[Connection]:
    """A transaction that begins by bringing a database to `revision`."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(bundled.MIGRATIONS).replace("%", "%%"))
    # Foreign keys off: a batch rebuild would cascade-delete the children.
    engine = open_engine(url, foreign_keys=False).execution_options(writes=True)
    with explaining_failures(url), engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, revision)
        yield connection
        if broken := broken_references(connection):
            raise AnxdbError(f"Rows of {broken[0]} would be left without a parent, so nothing was changed.")
    engine.dispose()


def broken_references(connection: Connection) -> list[str]:
    """Tables with a row whose parent is missing, which only SQLite can allow."""
    if connection.dialect.name != "sqlite":
        return []
    return sorted({row[0] for row in connection.exec_driver_sql("PRAGMA foreign_key_check")})
