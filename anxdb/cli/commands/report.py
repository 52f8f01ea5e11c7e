"""`anxdb report` and `anxdb export`."""

from pathlib import Path
from typing import Any

import click

from anxdb.cli.app import cli, open_study


@cli.command()
@click.argument("experiment", required=False)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to write. Default: report/EXPERIMENT in the study.",
)
@click.option("--tables-only", is_flag=True, help="Leave the figures out, which is much quicker.")
def report(**options: Any) -> None:
    """Write an experiment's page, tables and figures.

    EXPERIMENT defaults to the latest. The report is index.html, tables/ (CSV, Markdown, LaTeX, xlsx) and
    figures/ (PDF, PNG). It replaces an earlier report in the same folder, and touches no other file. Each
    .sql file in the study's reports/ folder adds a table.

    \b
    Example:
      anxdb report
      anxdb report paper --out ../manuscript/results
    """
    click.echo(open_study().report(**options))


@cli.command()
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option(
    "--format",
    type=click.Choice(["duckdb", "parquet", "csv"]),
    help="One DuckDB file (the default), or a folder with a file for each relation.",
)
@click.option("--only", multiple=True, metavar="RELATION", help="Export just this relation. Repeatable.")
def export(**options: Any) -> None:
    """Copy the relations out, for R, DBeaver or the duckdb CLI.

    PATH must be new, and defaults to a dated name beside the study. The copy holds participants' data: only
    you can read it, and `anxdb withdraw` will list it, but cannot erase anyone from it.

    \b
    Example:
      anxdb export ../study.duckdb
      anxdb export ../for-r --format parquet --only features --only results
    """
    click.echo(open_study().export(**options))
