"""Connecting to the record, with the settings that make each database safe for several processes."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event
from sqlalchemy.exc import DBAPIError

from anxdb.errors import AnxdbError

BUSY_TIMEOUT_S = 120
PASSWORD_VARIABLE = "PGPASSWORD"
_WRITER_LOCK = int.from_bytes(b"anxdb")


def open_engine(url: URL, *, foreign_keys: bool = True) -> Engine:
    """An engine on which a transaction with the `writes` option is the only writer while it lasts."""
    return _sqlite(url, foreign_keys) if url.get_backend_name() == "sqlite" else _postgresql(url)


@contextmanager
def explaining_failures(url: URL) -> Iterator[None]:
    """Turn a database's refusal into a message."""
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        cause = getattr(error, "orig", error)
        detail = cause.args[0].get("M") if isinstance(cause.args[0], dict) else cause
        advice = (
            "See that the disk has room, then run: anxdb check"
            if url.get_backend_name() == "sqlite"
            else f"See that the server is up and that ${PASSWORD_VARIABLE} holds the password."
        )
        raise AnxdbError(
            f"The record at {url} failed: {detail}. That step changed nothing. {advice}"
        ) from error


def _writes(connection: Connection) -> bool:
    return bool(connection.get_execution_options().get("writes"))


def _sqlite(url: URL, foreign_keys: bool) -> Engine:
    # isolation_level=None leaves BEGIN to us; the driver's own would let DDL escape a rollback.
    arguments = {"timeout": BUSY_TIMEOUT_S, "isolation_level": None}
    engine = create_engine(url, poolclass=NullPool, hide_parameters=True, connect_args=arguments)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in (f"foreign_keys = {foreign_keys}", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if _writes(connection) else "BEGIN")

    return engine


def _postgresql(url: URL) -> Engine:
    url = url.set(drivername="postgresql+pg8000", password=os.environ.get(PASSWORD_VARIABLE))
    if url.query.get("sslmode") in ("require", "verify-ca", "verify-full"):
        import ssl

        arguments = {"ssl_context": ssl.create_default_context()}
    else:
        arguments = {}
    try:
        engine = create_engine(
            url.difference_update_query(["sslmode"]),
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args=arguments,
        )
    except ImportError:
        raise AnxdbError(
            'PostgreSQL needs its driver. In the checkout, run: pip install ".[postgres]"'
        ) from None

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql(
            f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})"
            if _writes(connection)
            else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        )

    return engine
