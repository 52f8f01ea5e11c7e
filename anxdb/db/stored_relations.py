"""The relations that read Parquet files, and so depend on which files the record lists."""

from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from anxdb.db.catalog import sql_name, sql_text
from anxdb.db.models.recordings import StoredFile
from anxdb.db.study import study_of


def parquet_query(db: Session, collection: str, columns: Mapping[str, str]) -> str:
    """A query over a collection's listed files, or over no rows of `columns` when there are none."""
    listed = select(StoredFile.path).where(StoredFile.collection == collection).order_by(StoredFile.id)
    root = study_of(db).root
    # DuckDB reads every path as a glob, so a folder such as "pilot [2]" must have its brackets escaped.
    folder = "".join(f"[{letter}]" if letter in "[*?" else letter for letter in root.as_posix())
    paths = ", ".join(sql_text(f"{folder}/{path}") for path in db.scalars(listed))
    if paths:
        return f"select * from read_parquet([{paths}], hive_partitioning = false)"
    typed = ", ".join(f"null::{kind} as {sql_name(name)}" for name, kind in columns.items())
    return f"select {typed} where false"
