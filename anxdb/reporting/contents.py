"""Running the report scripts on one moment of the study."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import duckdb

from anxdb.bundled import REPORTS
from anxdb.db.catalog import sql_text
from anxdb.db.query import snapshot
from anxdb.db.storage import Storage
from anxdb.errors import AnxdbError
from anxdb.reporting.captions import MIXED, MIXED_MARK, phrases
from anxdb.reporting.experiment import EXPERIMENT_QUERIES, ReportedExperiment
from anxdb.reporting.scripts import ReportScript, read_scripts
from anxdb.reporting.table import ReportTable

OWN_SCRIPTS = "reports"
# Nearly every script reads these, so each is worked out once and kept as a table.
_SHARED_RELATIONS = (
    *("participants", "activities", "activity_inputs", "dataset_activities", "datasets", "input_versions"),
    *("cells", "results", "choices", "descriptions"),
    *("reported_experiment", "reported_datasets", "reported_pairs", "reported_cells"),
    *("reported_answers", "reported_best", "reported_means"),
)


@dataclass(frozen=True)
class ReportContents:
    """A report's tables and figures. `figures` are the rows to draw, and `left_out` explains each absence."""

    reported: ReportedExperiment
    tables: list[ReportTable]
    figures: list[ReportTable]
    left_out: list[tuple[str, str]]


def gather(
    study: Storage, experiment: str, caveats: Sequence[str], *, figures: bool = True
) -> ReportContents:
    """Run the bundled scripts and the study's own. `caveats` are the settings that flatter the results."""
    table_scripts = read_scripts(REPORTS, study.root / OWN_SCRIPTS)
    figure_scripts = read_scripts(REPORTS / "figures")
    _check_names(table_scripts, taken={"tables", *(each.path.stem for each in figure_scripts)})
    figure_scripts = figure_scripts if figures else []
    table_scripts.sort(key=_in_order_of_number)
    scripts = [*figure_scripts, *table_scripts]
    choose = f"set TimeZone = 'UTC'; set variable experiment = {sql_text(experiment)}"
    queries = [*EXPERIMENT_QUERIES, *(script.sql for script in scripts)]
    with snapshot(study, *queries, setup=choose, kept=_SHARED_RELATIONS, confined=True) as duck:
        reported = ReportedExperiment.read(duck, caveats)
        said = phrases(reported)
        ran = {script: _run(duck, choose, script, said, reported.warning) for script in scripts}
    left_out = [
        (ran[each].heading, each.why_empty) for each in table_scripts + figure_scripts if not ran[each].rows
    ]
    if not figures:
        left_out.append(("Figures.", "Only tables were asked for."))
    tables, drawn = (
        [ran[each] for each in kind if ran[each].rows] for kind in (table_scripts, figure_scripts)
    )
    return ReportContents(reported, tables, drawn, left_out)


def _in_order_of_number(script: ReportScript) -> tuple[bool, str]:
    """Table 2, Table 10, Table A.1, and then the tables with no number."""
    return not script.number, re.sub(r"\d+", lambda digits: digits[0].zfill(9), script.number)


def _check_names(scripts: Sequence[ReportScript], taken: set[str]) -> None:
    for script in scripts:
        if script.path.stem.casefold() in taken or not re.fullmatch(r"[\w .()+-]+", script.path.stem):
            raise AnxdbError(
                f"{script.path} cannot give its name to a table, so no report was written. Rename it with "
                f"letters, digits, - and _, to anything but {', '.join(sorted(taken))}."
            )


def _run(
    duck: duckdb.DuckDBPyConnection, choose: str, script: ReportScript, said: Mapping[str, str], warning: str
) -> ReportTable:
    table = script.run(duck, choose, said)
    mixed = any(cell.text.endswith(MIXED_MARK) for row in table.cells for cell in row)
    # A table or figure that is pasted elsewhere must take its warning along.
    return replace(table, notes=f"{warning} {table.notes} {MIXED * mixed}".strip())
