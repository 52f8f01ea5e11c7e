"""Alembic's entry point: runs on the connection that anxdb hands it, or on alembic.ini's database."""

from typing import Literal

from alembic import context
from alembic.autogenerate.api import AutogenContext
from sqlalchemy import Connection, make_url

from anxdb.db.engine import open_engine
from anxdb.db.tables.base import Base

_PLAIN_TYPES = {
    "BigInteger": "INT",
    "Double": "REAL",
    "Flag": "FLAG",
    "Instant": "INSTANT",
    "Json": "sa.Text()",
}


def render_item(kind: str, item: object, _: AutogenContext) -> str | Literal[False]:
    """Name types as script.py.mako defines them, so that a migration imports nothing from anxdb."""
    return _PLAIN_TYPES.get(type(item).__name__, False) if kind == "type" else False


def run(connection: Connection) -> None:
    context.configure(
        connection, target_metadata=Base.metadata, render_as_batch=True, render_item=render_item
    )
    context.run_migrations()


if handed := context.config.attributes.get("connection"):
    run(handed)
else:
    url = make_url(context.config.get_main_option("sqlalchemy.url", ""))
    with open_engine(url, foreign_keys=False).execution_options(writes=True).begin() as connection:
        run(connection)
