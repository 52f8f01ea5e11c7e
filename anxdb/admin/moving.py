"""Moving a study's record to PostgreSQL, and approving a server."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sqlalchemy import inspect

from anxdb.admin.backup import backup
from anxdb.db import approval
from anxdb.db.addresses import address_of, split_password
from anxdb.db.copying import fill_record
from anxdb.db.engine import explaining_failures, open_engine
from anxdb.db.locks import exclusively
from anxdb.db.settings import Settings, find_study
from anxdb.db.storage import RECORD_FILE, Storage, record_url
from anxdb.errors import AnxdbError
from anxdb.paths import PathLike


def move_record(study: Storage, address: str) -> Path:
    """Move the record to an empty PostgreSQL database, and return the backup made first.

    Naming the address approves it. A password in it goes to this process's environment, and is not stored.
    """
    url, password = split_password(address, "The address")
    if password:
        os.environ["PGPASSWORD"] = password
    approval.approve(url)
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


def approve_server(
    path: PathLike | None = None, *, revoke: bool = False, confirm: Callable[[str], object] | None = None
) -> str:
    """Trust the PostgreSQL address in a study's settings with your password, and return that address.

    Parameters
    ----------
    path : the study. By default, $ANXDB_STUDY, or else the one at or above the working folder.
    revoke : take the approval back.
    confirm : is shown the address, and can raise an exception to withhold approval.

    Examples
    --------
    >>> anxdb.approve_server("from-a-colleague")
    """
    root = Path(path or find_study()).expanduser()
    settings = Settings.read(root)
    if not settings.database:
        raise AnxdbError(f"{root} keeps its record in its own folder, so there is no server to approve.")
    url = record_url(root, settings)
    if confirm and not revoke:
        confirm(address_of(url))
    (approval.revoke if revoke else approval.approve)(url)
    return address_of(url)
