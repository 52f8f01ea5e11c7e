"""Sheets as labs keep them, in CSV or xlsx: finding the header, and giving each row as text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from anxdb.errors import AnxdbError
from anxdb.readers.files import reading
from anxdb.readers.text import SEPARATORS, detect_encoding, fold, tidy, words

SUFFIXES = ".csv", ".xlsx", ".tsv", ".txt", ".xlsm"
MAX_SHEET_BYTES = 20 * 10**6
MAX_UNPACKED_BYTES = 200 * 10**6
MAX_ROWS = 100_000
MAX_COLUMNS = 500
HEADER_WITHIN_ROWS = 30
EMPTY = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "-"}

Grid = list[list[str]]


@dataclass(frozen=True)
class SheetKind:
    """A kind of sheet. Each column has patterns for the words of its header, the surest first."""

    name: str
    required: Sequence[str]
    columns: Mapping[str, Sequence[str]]

    def locate(self, header: Sequence[str]) -> dict[str, list[int]]:
        """Where each column is. More than one place means that the header is ambiguous."""
        header_words = [" ".join(words(cell[:100])) for cell in header]
        found = {}
        for name, patterns in self.columns.items():
            matches = ([i for i, each in enumerate(header_words) if re.fullmatch(p, each)] for p in patterns)
            if places := next(filter(None, matches), None):
                found[name] = places
        return found


@dataclass(frozen=True)
class Row:
    """A row, numbered as a spreadsheet shows it. `named` holds its known columns that are not empty."""

    place: str
    named: dict[str, str]
    cells: list[str]
    overflows: bool


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    other_columns: list[int]
    rows: list[Row]


def read_sheet(path: Path, kind: SheetKind) -> Sheet:
    """The rows below the header, without the empty ones."""
    with reading(path, MAX_SHEET_BYTES):
        if path.suffix.lower() in (".xls", ".ods", ".numbers"):
            raise AnxdbError("this kind of spreadsheet cannot be read. Save it as xlsx or CSV.")
        is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
        grid = _read_workbook(path, kind) if is_workbook else _read_text(path, kind)
        if len(grid) > MAX_ROWS:
            raise AnxdbError(f"it has over {MAX_ROWS:,} rows, the limit. Split it.")
        top = _header_row(grid, kind)
        header = grid[top] if grid else []
        columns = _columns(header, kind)
    rows = []
    for number, cells in enumerate(grid[top + 1 :], top + 2):
        if any(cells) and cells != header:
            cells = cells + [""] * (len(header) - len(cells))
            named = {
                name: cells[index]
                for name, index in columns.items()
                if cells[index] and (name in kind.required or cells[index].casefold() not in EMPTY)
            }
            rows.append(Row(f"{path}, row {number}", named, cells, any(cells[len(header) :])))
    others = [index for index, name in enumerate(header) if name and index not in columns.values()]
    return Sheet(path, header, others, rows)


def find_sheet(folder: Path, name: str) -> Path | None:
    """The folder's sheet called `name`, in any letter case and format."""
    found = sorted(
        path for path in folder.iterdir() if path.stem.lower() == name and path.suffix.lower() in SUFFIXES
    )
    if len(found) > 1:
        raise AnxdbError(f"{folder} has both {found[0].name} and {found[1].name}. Move one of them away.")
    return found[0] if found else None


def _columns(header: list[str], kind: SheetKind) -> dict[str, int]:
    found = kind.locate(header)
    if missing := [name for name in kind.required if name not in found]:
        has = f"Its header is: {', '.join(filter(None, header))[:200]}. " if found else ""
        raise AnxdbError(
            f"it has no {' or '.join(missing)} column. {has}"
            f"A sheet of {kind.name} needs a header row with {' and '.join(kind.required)}."
        )
    for name, places in found.items():
        if len(places) > 1:
            both = " and ".join(f"{index + 1} ({header[index]})" for index in places)
            raise AnxdbError(f"columns {both} could each be the {name}. Rename or remove all but one.")
    return {name: places[0] for name, places in found.items()}


def _fit(row: Sequence[str], kind: SheetKind) -> tuple[int, int]:
    found = kind.locate(row[:MAX_COLUMNS])
    return sum(name in found for name in kind.required), len(found)


def _header_row(grid: Grid, kind: SheetKind) -> int:
    return max(range(min(len(grid), HEADER_WITHIN_ROWS)), key=lambda n: _fit(grid[n], kind), default=0)


def _best_fit(grid: Grid, kind: SheetKind) -> tuple[int, int]:
    return max((_fit(row, kind) for row in grid[:HEADER_WITHIN_ROWS]), default=(0, 0))


def _read_text(path: Path, kind: SheetKind) -> Grid:
    data = path.read_bytes()
    text = data.decode(detect_encoding(data))

    def rows(separator: str, strict: bool = False) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

    # The separator is the one under which a header appears.
    separator = max(
        reversed(SEPARATORS), key=lambda each: _best_fit(list(islice(rows(each), HEADER_WITHIN_ROWS)), kind)
    )
    grid: Grid = []
    try:
        for row in islice(rows(separator, strict=True), MAX_ROWS + 1):
            if len(row) > MAX_COLUMNS and any(row[MAX_COLUMNS:]):
                raise AnxdbError(f"it has over {MAX_COLUMNS} columns, the limit. Remove some.")
            grid.append([tidy(cell) for cell in row[:MAX_COLUMNS]])
    except csv.Error:
        raise AnxdbError(f"row {len(grid) + 1} has a quotation mark out of place. Correct it.") from None
    return grid


def _read_workbook(path: Path, kind: SheetKind) -> Grid:
    """The worksheet that is named after the kind, or else the only one with its columns."""
    from xml.etree.ElementTree import ParseError

    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns of each kind of styling that it passes over.
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
                raise AnxdbError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB, the limit. Split it.")
            pages = load_workbook(file, read_only=True, data_only=True).worksheets
            pages = [page for page in pages if fold(page.title) == kind.name] or pages
            fits = [_best_fit(_read_page(page, HEADER_WITHIN_ROWS), kind) for page in pages]
            whole = [
                page.title for page, fit in zip(pages, fits, strict=True) if fit[0] == len(kind.required)
            ]
            if len(whole) > 1:
                raise AnxdbError(
                    f"its worksheets {' and '.join(whole)} could each hold the {kind.name}. "
                    f"Name the right one {kind.name!r}, or save each as its own file."
                )
            return _read_page(pages[fits.index(max(fits))], None)
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, ParseError):
        raise AnxdbError("it is cut short, has a password or is not xlsx. Save it again.") from None


def _read_page(page: Any, most_rows: int | None) -> Grid:
    page.reset_dimensions()  # Some programs record a wrong extent, which would hide rows.
    grid: Grid = []
    for number, row in enumerate(page.iter_rows(max_row=most_rows)):
        cells = [tidy(_cell_text(cell)) for cell in row[:MAX_COLUMNS]]
        if any(cells):
            grid += [[]] * (number - len(grid)) + [cells]
        if len(grid) > MAX_ROWS:
            break
    # A workbook's cells cannot slip into the wrong column, so those beside the table are only remarks.
    width = max(map(len, grid), default=0)
    return [cells + [""] * (width - len(cells)) for cells in grid]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == datetime.min.time():
        return str(value if "h" in cell.number_format.lower() else value.date())
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        # The format 000 shows 7 as 007, which is the code that the lab knows.
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return str(value)
