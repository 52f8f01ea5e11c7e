"""Analysts' SQL: an in-memory DuckDB that is handed just the tables that a query needs."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import duckdb

from anxdb.db.catalog import sql_name, sql_text
from anxdb.db.sources import copy_table, table_names, views_of
from anxdb.db.study import Parameters, Study
from anxdb.errors import AnxdbError, suggest

SPILL_FOLDER = "store/spill"
_COMMENT = re.compile(r"^\s*--.*$", re.MULTILINE)
_WORD = re.compile(r"\b(?:(?:record|stored|live)\.)?\w+")
_TABLE = re.compile(r'"schema_name":"(\w*)","table_name":"(\w+)"')
_SOURCE = re.compile(r"\b(?:from|join)\s+([\w.]+)")
_ASKS_FOR_CATALOG = re.compile(
    r"\bshow\s+(all\s+)?tables\b|\binformation_schema\b|\bduckdb_(views|tables|columns)\b", re.IGNORECASE
)


@contextmanager
def snapshot(study: Study, *queries: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection on which `queries` can run, all against the same moment of the study.

    With no queries, every relation is there.
    """
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": str(study.root / SPILL_FOLDER),
    }
    with duckdb.connect(config=settings) as duck:
        duck.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
        duck.execute("create schema record; create schema stored; create schema live")
        named = [name for query in queries for name in _names_in(duck, query)]
        with study.read() as db:
            views = views_of(db)
            public = [name for name in views if "." not in name]
            wanted = public if not queries or any(map(_ASKS_FOR_CATALOG.search, queries)) else named
            needed: dict[str, str | None] = {}
            _collect(wanted, views, needed)
            tables = {name: copy_table(db, name) for name, script in needed.items() if script is None}
        try:
            for name, script in needed.items():
                if script is None:
                    tables[name](duck)
                else:
                    duck.execute(f"create view {'.'.join(map(sql_name, name.split('.')))} as {script}")
            yield duck
        except duckdb.Error as error:
            raise AnxdbError(_explain(error, public)) from error


def relation_names(study: Study) -> list[str]:
    """The relations that a query on this study can name."""
    with study.read() as db:
        return sorted(name for name in views_of(db) if "." not in name)


def fetch_rows(
    duck: duckdb.DuckDBPyConnection, query: str, parameters: Parameters = None
) -> list[dict[str, Any]]:
    """A query's rows as dictionaries. Instants are in UTC."""
    result = duck.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [
        {
            name: value.replace(tzinfo=UTC) if isinstance(value, datetime) and not value.tzinfo else value
            for name, value in zip(names, row, strict=True)
        }
        for row in result.fetchall()
    ]


def _names_in(duck: duckdb.DuckDBPyConnection, query: str) -> list[str]:
    """The tables that a query reads or, where the parser cannot tell (as for PIVOT), all of its words."""
    [(tree,)] = duck.execute(f"select json_serialize_sql({sql_text(query)})").fetchall()
    if '"error":true' in tree or '"function_name":"query' in tree:
        return _WORD.findall(_COMMENT.sub("", query).lower().replace('"', ""))
    return [
        f"{schema}.{table}".lower().removeprefix("main").lstrip(".") for schema, table in _TABLE.findall(tree)
    ]


def _collect(names: list[str], views: dict[str, Callable[[], str]], needed: dict[str, str | None]) -> None:
    """Add to `needed`, each after what it reads, the views and record tables (None) among `names`."""
    for name in names:
        if name in needed:
            continue
        if name in table_names():
            needed[name] = None
        elif name in views:
            script = views[name]()
            sources = _SOURCE.findall(_COMMENT.sub("", script).lower())
            _collect([source for source in sources if source != name], views, needed)
            needed[name] = script


def _explain(error: duckdb.Error, relations: list[str]) -> str:
    if missing := re.search(r'Table with name "?(\w+)"? does not exist', str(error)):
        return (
            f"There is no relation {missing[1]}. {suggest(missing[1], relations)} List all with: show tables"
        )
    return str(error).strip()
