"""CSV and Markdown."""

import csv
import io
import re
from collections.abc import Iterable

from anxdb.reporting.table import ReportTable
from anxdb.spreadsheet import escape_formula

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#]")


def to_csv(table: ReportTable) -> bytes:
    """The script's own rows. The byte-order mark is how Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(escape_formula, row) for row in [table.columns, *table.rows])
    return text.getvalue().encode("utf-8-sig")


def to_markdown(table: ReportTable) -> bytes:
    """The caption, then a pipe table."""
    lines = [
        f"**{_escape(table.heading)}** {_escape(table.notes)}".rstrip(),
        "",
        _line(map(_escape, table.columns)),
        _line("--:" if numeric else "---" for numeric in table.numeric),
        *(
            _line(f"**{_escape(cell.text)}**" if cell.bold else _escape(cell.text) for cell in row)
            for row in table.cells
        ),
    ]
    return "\n".join([*lines, ""]).encode()


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
