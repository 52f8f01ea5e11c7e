"""Running the report scripts on one moment of the study, and turning their rows into files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import duckdb

from anxdb.bundled import REPORTS
from anxdb.db.catalog import sql_text
from anxdb.db.query import snapshot
from anxdb.db.report_files import PAGE
from anxdb.db.storage import Storage
from anxdb.errors import AnxdbError
from anxdb.progress import track
from anxdb.reporting.facts import FACT_QUERIES, Facts
from anxdb.reporting.formats.latex import to_document, to_latex
from anxdb.reporting.formats.plain import to_csv, to_markdown
from anxdb.reporting.formats.workbook import to_xlsx
from anxdb.reporting.page import to_page
from anxdb.reporting.scripts import Script, read_scripts
from anxdb.reporting.table import Table
from anxdb.reporting.wording import methods, phrases

OWN_SCRIPTS = "reports"
# Nearly every script reads these, so each is worked out once and kept as a table.
_SHARED_RELATIONS = (
    *("participants", "activities", "activity_inputs", "dataset_activities", "datasets", "input_versions"),
    *("cells", "results", "choices", "descriptions"),
    *("reported_experiment", "reported_datasets", "reported_pairs", "reported_cells"),
    *("reported_answers", "reported_best", "reported_means"),
)


@dataclass(frozen=True)
class Report:
    """What there is to show. `figures` are the rows to draw, and `left_out` explains each absence."""

    facts: Facts
    tables: list[Table]
    figures: list[Table]
    left_out: list[tuple[str, str]]


def gather(study: Storage, experiment: str, caveats: Sequence[str], *, figures: bool = True) -> Report:
    """Run the bundled scripts and the study's own. `caveats` are the settings that flatter the results."""
    table_scripts = read_scripts(REPORTS, study.root / OWN_SCRIPTS)
    figure_scripts = read_scripts(REPORTS / "figures")
    _check_names(table_scripts, taken={"tables", *(each.path.stem for each in figure_scripts)})
    figure_scripts = figure_scripts if figures else []
    table_scripts.sort(key=lambda script: not script.number)
    scripts = [*figure_scripts, *table_scripts]
    choose = f"set TimeZone = 'UTC'; set variable experiment = {sql_text(experiment)}"
    queries = [*FACT_QUERIES, *(script.sql for script in scripts)]
    with snapshot(study, *queries, setup=choose, kept=_SHARED_RELATIONS, confined=True) as duck:
        facts = Facts.read(duck, caveats)
        ran = {script: _run(duck, choose, script, facts) for script in scripts}
    left_out = [
        (ran[each].heading, each.why_empty) for each in table_scripts + figure_scripts if not ran[each].rows
    ]
    if not figures:
        left_out.append(("Figures.", "--tables-only was given."))
    tables, drawn = (
        [ran[each] for each in kind if ran[each].rows] for kind in (table_scripts, figure_scripts)
    )
    return Report(facts, tables, drawn, left_out)


def render(report: Report) -> dict[str, bytes]:
    """Every file of the report, by its path in the folder."""
    files = {"methods.txt": "\n\n".join(methods(report.facts)).encode() + b"\n"}
    for table in report.tables:
        for suffix, write in {"csv": to_csv, "md": to_markdown, "tex": to_latex}.items():
            files[f"tables/{table.name}.{suffix}"] = write(table)
    for folder, made in {"tables": report.tables, "figures": report.figures}.items():
        files |= {f"{folder}/{each.name}.sql": each.sql.encode() for each in made}
    files |= {"tables/tables.xlsx": to_xlsx(report.tables), "tables/tables.tex": to_document(report.tables)}
    files |= _draw(report.figures, report.facts)
    pictures = {figure.name: files[f"figures/{figure.name}.png"] for figure in report.figures}
    return files | {PAGE: to_page(report.facts, report.tables, report.figures, pictures, report.left_out)}


def _check_names(scripts: Sequence[Script], taken: set[str]) -> None:
    for script in scripts:
        if script.path.stem.casefold() in taken or not re.fullmatch(r"[\w .()+-]+", script.path.stem):
            raise AnxdbError(
                f"{script.path} cannot give its name to a table, so no report was written. Rename it with "
                f"letters, digits, - and _, to anything but {', '.join(sorted(taken))}."
            )


def _run(duck: duckdb.DuckDBPyConnection, choose: str, script: Script, facts: Facts) -> Table:
    table = script.run(duck, choose, phrases(facts))
    # A table or figure that is pasted elsewhere must take its warning along.
    return replace(table, notes=f"{facts.stamp} {table.notes}".strip())


def _draw(figures: Sequence[Table], facts: Facts) -> Mapping[str, bytes]:
    if not figures:
        return {}
    from anxdb.reporting.figures import draw

    files: dict[str, bytes] = {}
    for figure in track(figures, "Drawing figures"):
        drawn = draw(figure, [each["dataset"] for each in facts.datasets], facts.stamp) | {
            "csv": to_csv(figure)
        }
        files |= {f"figures/{figure.name}.{suffix}": content for suffix, content in drawn.items()}
    return files
