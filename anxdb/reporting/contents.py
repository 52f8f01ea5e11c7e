"""Running the report scripts on one moment of the study."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import duckdb

from anxdb.bundled import REPORTS
from anxdb.db.catalog import sql_text
from anxdb.db.query import snapshot
from anxdb.db.storage import Storage
from anxdb.errors import AnxdbError
from anxdb.reporting.captions import phrases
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
    table_scripts.sort(key=lambda script: not script.number)
    scripts = [*figure_scripts, *table_scripts]
    choose = f"set TimeZone = 'UTC'; set variable experiment = {sql_text(experiment)}"
    queries = [*EXPERIMENT_QUERIES, *(script.sql for script in scripts)]
    with snapshot(study, *queries, setup=choose, kept=_SHARED_RELATIONS, confined=True) as duck:
        reported = ReportedExperiment.read(duck, caveats)
        ran = {script: _run(duck, choose, script, reported) for script in scripts}
    left_out = [
        (ran[each].heading, each.why_empty) for each in table_scripts + figure_scripts if not ran[each].rows
    ]
    if not figures:
        left_out.append(("Figures.", "Only tables were asked for."))
    tables, drawn = (
        [ran[each] for each in kind if ran[each].rows] for kind in (table_scripts, figure_scripts)
    )
    return ReportContents(reported, tables, drawn, left_out)


def _check_names(scripts: Sequence[ReportScript], taken: set[str]) -> None:
    for script in scripts:
        if script.path.stem.casefold() in taken or not re.fullmatch(r"[\w .()+-]+", script.path.stem):
            raise AnxdbError(
                f"{script.path} cannot give its name to a table, so no report was written. Rename it with "
                f"letters, digits, - and _, to anything but {', '.join(sorted(taken))}."
            )


def _run(
    duck: duckdb.DuckDBPyConnection, choose: str, script: ReportScript, reported: ReportedExperiment
) -> ReportTable:
    table = script.run(duck, choose, phrases(reported))
    # A table or figure that is pasted elsewhere must take its warning along.
    return replace(table, notes=f"{reported.warning} {table.notes}".strip())
