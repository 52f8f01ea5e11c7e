"""Turning a report's contents into its files."""

from collections.abc import Mapping, Sequence

from anxdb.db.report_files import PAGE
from anxdb.progress import track
from anxdb.reporting.contents import ReportContents
from anxdb.reporting.experiment import ReportedExperiment
from anxdb.reporting.formats.latex import to_document, to_latex
from anxdb.reporting.formats.plain import to_csv, to_markdown
from anxdb.reporting.formats.workbook import to_xlsx
from anxdb.reporting.key import with_key
from anxdb.reporting.methods import methods
from anxdb.reporting.page import to_page
from anxdb.reporting.table import ReportTable


def to_files(report: ReportContents) -> dict[str, bytes]:
    """Every file of the report, by its path in the folder."""
    files = {"methods.txt": "\n\n".join(methods(report.reported)).encode() + b"\n"}
    tables = [with_key(table, report.reported) for table in report.tables]
    for table in tables:
        for suffix, write in {"csv": to_csv, "md": to_markdown, "tex": to_latex}.items():
            files[f"tables/{table.name}.{suffix}"] = write(table)
    for folder, made in {"tables": report.tables, "figures": report.figures}.items():
        files |= {f"{folder}/{each.name}.sql": each.sql.encode() for each in made}
    files |= {"tables/tables.xlsx": to_xlsx(tables), "tables/tables.tex": to_document(tables)}
    files |= _draw(report.figures, report.reported)
    pictures = {figure.name: files[f"figures/{figure.name}.png"] for figure in report.figures}
    return files | {PAGE: to_page(report, pictures)}


def _draw(figures: Sequence[ReportTable], reported: ReportedExperiment) -> Mapping[str, bytes]:
    if not figures:
        return {}
    from anxdb.reporting.figures import draw

    files: dict[str, bytes] = {}
    for figure in track(figures, "Drawing figures"):
        drawn = draw(figure, [each["dataset"] for each in reported.datasets], reported.warning) | {
            "csv": to_csv(figure)
        }
        files |= {f"figures/{figure.name}.{suffix}": content for suffix, content in drawn.items()}
    return files
