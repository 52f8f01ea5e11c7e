"""All tables as one Excel workbook."""

import io
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from anxdb.reporting.table import ReportTable, is_number

HEADER_ROW = 4
WIDEST_COLUMN = 70
# Excel allows 31 letters, and openpyxl adds a number to a name that is taken.
LONGEST_SHEET_NAME = 28
_BOLD = Font(name="Calibri", size=11, bold=True)


def to_xlsx(tables: Sequence[ReportTable]) -> bytes:
    """A sheet for each table, under its caption."""
    book = Workbook()
    book.remove(book.active)
    for table in tables:
        name = re.sub(r"[^\w. -]", "_", table.number or table.name)
        _fill(book.create_sheet(name[:LONGEST_SHEET_NAME]), table)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _fill(sheet: Any, table: ReportTable) -> None:
    _put(sheet.cell(1, 1), table.heading, bold=True)
    _put(sheet.cell(2, 1), table.notes)
    for place, (column, cells) in enumerate(
        zip(table.columns, zip(*table.cells, strict=True), strict=True), 1
    ):
        _put(sheet.cell(HEADER_ROW, place), column, bold=True)
        if is_number(cells[0].value):
            sheet.cell(HEADER_ROW, place).alignment = Alignment(horizontal="right")
        for row, cell in enumerate(cells, HEADER_ROW + 1):
            finite = is_number(cell.value) and math.isfinite(cell.value)
            _put(sheet.cell(row, place), cell.value if finite else cell.text, cell.bold)
        widest = max(len(column), *(len(cell.text) for cell in cells))
        sheet.column_dimensions[get_column_letter(place)].width = min(WIDEST_COLUMN, widest + 2)
    sheet.freeze_panes = sheet.cell(HEADER_ROW + 1, 2)


def _put(cell: Any, value: str | float | Decimal, bold: bool = False) -> None:
    if isinstance(value, str):
        cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value) or None
        if cell.data_type in ("f", "e"):  # openpyxl took the text for a formula, or an error such as #N/A.
            cell.data_type, cell.quotePrefix = "s", True
    else:
        cell.value = value
        if isinstance(value, Decimal):
            cell.number_format = f"0.{'0' * -int(value.as_tuple().exponent)}".rstrip(".")
    if bold:
        cell.font = _BOLD
