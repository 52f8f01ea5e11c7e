"""Which relations a query reads, by DuckDB's own parser."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import duckdb

from anxdb.db.catalog import sql_text
from anxdb.db.sql_tokens import Token, token_at, tokenize

# Stands for all of the relations: a query lists them, or works out a name as it runs.
EVERY = "*"
SCHEMAS = ("record", "stored", "live")
_CATALOG = {
    *("information_schema", "pg_catalog", "pg_class", "pg_tables", "pg_views", "sqlite_master"),
    *("duckdb_columns", "duckdb_tables", "duckdb_views", "show_tables", "show_tables_expanded"),
}
_TAKE_A_NAME = {"query", "query_table", "histogram", "histogram_values", "pragma_show", "pragma_table_info"}
_BEFORE_COLUMNS = {"select", "where", "group", "having", "qualify", "order"}
_BEFORE_RELATIONS = {
    *("from", "join", "table", "describe", "summarize", "show"),
    *("pivot", "pivot_wider", "unpivot", "pivot_longer", "insert", "update", "merge", "copy"),
}
_MOST_REMEMBERED = 500
_remembered: dict[str, tuple[str, ...]] = {}


def relations_read(duck: duckdb.DuckDBPyConnection, query: str) -> tuple[str, ...]:
    """The names that a query may read, in lower case, with their schema if it is one of SCHEMAS."""
    if (names := _remembered.get(query)) is None:
        brief = "skip_null := true, skip_empty := true, skip_default := true"
        [(text,)] = duck.execute(f"select json_serialize_sql({sql_text(query)}, {brief})").fetchall()
        tree = json.loads(text)
        # DuckDB gives a tree for SELECT alone. For PIVOT, CREATE and the rest, it gives only tokens.
        found = _in_tokens(tokenize(query)) if tree["error"] else _in_tree(tree, frozenset())
        names = tuple(dict.fromkeys(found))
        if len(_remembered) < _MOST_REMEMBERED:
            _remembered[query] = names
    return names


def _in_tree(tree: Any, outer: frozenset[str]) -> Iterator[str]:
    """`outer` are the names that enclosing WITH clauses define, and so hide."""
    pending = [(tree, outer)]
    while pending:
        node, hidden = pending.pop()
        if isinstance(node, dict):
            for entry in node.pop("cte_map", {}).get("map", ()):
                pending.append((entry["value"], hidden))
                hidden |= {entry["key"].lower()}
            if "table_name" in node or node.get("type") in ("SHOW_REF", "TABLE_FUNCTION"):
                yield from _in_source(node, hidden)
            node = node.values()
        pending += [(child, hidden) for child in node if isinstance(child, dict | list)]


def _in_source(node: dict[str, Any], hidden: frozenset[str]) -> Iterator[str]:
    schema, name = (node.get(key, "").lower() for key in ("schema_name", "table_name"))
    function = node.get("function", {}).get("function_name", "").lower()
    lists = node.get("type") == "SHOW_REF" and "query" not in node
    if lists or function in _TAKE_A_NAME or {schema, name, function} & _CATALOG:
        yield EVERY
    elif name and (schema or name not in hidden):
        yield _qualified(schema, name)


def _in_tokens(tokens: Sequence[Token]) -> Iterator[str]:
    """Every name that stands where a relation can."""
    among_columns = [False]
    for index, token in enumerate(tokens):
        before, after = token_at(tokens, index - 1).word, token_at(tokens, index + 1).word
        if token.word == "(":
            is_call = token_at(tokens, index - 1).kind == duckdb.token_type.identifier
            among_columns.append(is_call or among_columns[-1])
        elif token.word == ")":
            among_columns = among_columns[:-1] or [False]
        elif token.word == ";":
            among_columns = [False]
        elif (
            token.name in _CATALOG
            or (token.name in _TAKE_A_NAME and after == "(")
            or (before, token.word) in {("show", "tables"), ("show", "all"), ("export", "database")}
            or (before, token.word) == ("from", "database")
        ):
            yield EVERY
        elif token.word in _BEFORE_COLUMNS | _BEFORE_RELATIONS and before != ".":
            among_columns[-1] = token.word in _BEFORE_COLUMNS
        elif not among_columns[-1] and before != "as" and token.name != EVERY:
            yield _qualified(token_at(tokens, index - 2).name if before == "." else "", token.name)


def _qualified(schema: str, name: str) -> str:
    return f"{schema}.{name}" if schema in SCHEMAS else name
