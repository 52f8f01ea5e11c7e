"""Moving a study's record to PostgreSQL."""

import os
from dataclasses import replace
from pathlib import Path

from sqlalchemy import inspect

from anxdb.db.addresses import address_of, split_password
from anxdb.db.approval import approve
from anxdb.db.copying import fill_record
from anxdb.db.engine import explaining_failures, open_engine
from anxdb.db.locks import exclusively
from anxdb.db.study import RECORD_FILE, Study
from anxdb.errors import AnxdbError
from anxdb.lab.backup import backup


def move_record(study: Study, address: str) -> Path:
    """Move the record to an empty PostgreSQL database, and return the backup made first.

    Naming the address approves it. A password in it goes to this process's environment, and is not stored.
    """
    url, password = split_password(address, "The address")
    if password:
        os.environ["PGPASSWORD"] = password
    approve(url)
    settings = replace(study.settings, database=address_of(url))
    with exclusively(study.root), explaining_failures(url):
        engine = open_engine(url)
        tables = inspect(engine).get_table_names()
        engine.dispose()
        if tables:
            raise AnxdbError(
                f"{settings.database} already has tables, such as {tables[0]}. Name an empty database."
            )
        safety = backup(study)
        with study.write() as db:
            fill_record(url, db.connection())
            settings.write(study.root)
        (study.root / RECORD_FILE).unlink(missing_ok=True)
    return safety
