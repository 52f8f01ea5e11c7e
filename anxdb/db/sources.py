"""Everything that a query can name: views, and the tables that are handed to DuckDB."""

from collections.abc import Callable, Collection
from functools import partial

import duckdb
from sqlalchemy.orm import Session

from anxdb.db import transfer
from anxdb.db.catalog import scripted_relations, sql_text
from anxdb.db.feature_relations import feature_relations
from anxdb.db.locks import is_running
from anxdb.db.stored_relations import parquet_query
from anxdb.db.study import study_of

_PREDICTION_COLUMNS = {
    "evaluation_id": "bigint",
    "activity_id": "bigint",
    "start_ms": "bigint",
    "label": "tinyint",
    "score": "double",
}


def views_of(db: Session) -> dict[str, Callable[[], str]]:
    """Each view's query, written only when it is needed. A name with a schema is for anxdb's own use."""
    root = study_of(db).root
    return {
        **{name: partial(str, relation.script) for name, relation in scripted_relations().items()},
        **feature_relations(db),
        "stored.predictions": partial(parquet_query, db, "predictions", _PREDICTION_COLUMNS),
        "live.jobs": lambda: f"select {sql_text(is_running(root, 'experiment'))}::boolean as experimenting",
    }


def table_names() -> Collection[str]:
    """The tables that can be handed to DuckDB, each with its schema."""
    return transfer.record_tables()


def copy_table(db: Session, name: str) -> Callable[[duckdb.DuckDBPyConnection], None]:
    """Read a table now, and return a function that creates it in DuckDB."""
    return transfer.copy_table(db, name)
