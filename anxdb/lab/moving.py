"""Moving a study's record to PostgreSQL."""

import os
from dataclasses import replace
from pathlib import Path

from sqlalchemy import URL, inspect, make_url
from sqlalchemy.exc import ArgumentError

from anxdb.db.copying import fill_record
from anxdb.db.engine import PASSWORD_VARIABLE, explaining_failures, open_engine
from anxdb.db.locks import exclusively
from anxdb.db.study import RECORD_FILE, Study
from anxdb.errors import AnxdbError
from anxdb.lab.backup import backup


def move_record(study: Study, address: str) -> Path:
    """Move the record to an empty PostgreSQL database, and return the backup made first."""
    url = _postgresql_url(address)
    settings = replace(study.settings, database=url.render_as_string())
    with exclusively(study.root), explaining_failures(url):
        with open_engine(url).connect() as connection:
            if tables := inspect(connection).get_table_names():
                raise AnxdbError(f"{url} already has tables, such as {tables[0]}. Name an empty database.")
        safety = backup(study)
        with study.write() as db:
            fill_record(url, db.connection())
            settings.write(study.root)
        (study.root / RECORD_FILE).unlink(missing_ok=True)
    return safety


def _postgresql_url(address: str) -> URL:
    """The address without its password, which goes to this process's environment instead."""
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres") or not url.username:
        raise AnxdbError(
            "That is not a PostgreSQL address. Give one like postgresql://USER@HOST:5432/DATABASE"
        )
    if password := url.password or url.query.get("password"):
        os.environ[PASSWORD_VARIABLE] = str(password)
    bare = URL.create("postgresql", url.username, None, url.host, url.port, url.database, url.query)
    return bare.difference_update_query(["password"])
