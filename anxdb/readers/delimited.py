"""Long tables of samples in text: finding their layout, then streaming the columns that are wanted."""

import csv
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.csv as arrow_csv

from anxdb.errors import AnxdbError
from anxdb.readers.recording import NoSignalError
from anxdb.readers.text import LINE_END, SEPARATOR_LINE, SEPARATORS, decode, fold
from anxdb.readers.units import FACTORS, abbreviate

HEAD_BYTES = 1 << 16
HEAD_LINES = 200
BLOCK_BYTES = 1 << 20
MISSING = [*arrow_csv.ConvertOptions().null_values, " ", "None", "NAN"]

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_TIME = re.compile(r"[\d/.T -]*\d:\d\d[\d:.,+Z -]*")
_UNITS = {fold(unit) for units in FACTORS.values() for unit in units} | {"nounits", "yyyymmddhhmmss000"}
_BAD_CELL = re.compile(r"column #(\d+): Row #(\d+): .*invalid value '(.*)'", re.DOTALL)
_BAD_ROW = re.compile(r"Row #(\d+): Expected (\d+) columns, got (\d+)")


@dataclass(frozen=True)
class Layout:
    """How a table is written. Columns without a header are named 1, 2 and so on."""

    path: Path
    encoding: str
    separator: str
    decimal: str
    lines_above: int
    has_header: bool
    names: list[str]
    units: list[str]
    first_rows: list[list[str]]

    def first_values(self, column: int) -> list[str]:
        return [row[column] for row in self.first_rows if row[column] not in MISSING]

    def first_numbers(self, column: int) -> list[float]:
        return [float(cell.replace(",", ".")) for cell in self.first_values(column) if NUMBER.fullmatch(cell)]


def open_bytes(path: Path) -> pa.NativeFile:
    """The file's bytes, unpacked if its name ends in .gz."""
    return pa.input_stream(path, compression="gzip" if path.suffix.lower() == ".gz" else None)


def read_head(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return bytes(stream.read(HEAD_BYTES))


def find_layout(path: Path) -> Layout:
    """Work out the separator, the header and where the samples begin, from the first lines."""
    head = read_head(path)
    text, encoding = decode(head)
    lines = LINE_END.split(text)[: -1 if len(head) == HEAD_BYTES else None][:HEAD_LINES]
    separator = _separator(lines)
    rows = [[cell.strip() for cell in _cells(line, separator)] for line in lines]
    first = _first_sample_row(rows)
    width = len(rows[first])
    above = [row for row, line in zip(rows[:first], lines, strict=False) if _is_header(row, line)]
    above = [(row + [""] * width)[:width] for row in above]
    has_units = len(above) > 1 and any(abbreviate(cell) in _UNITS for cell in above[-1])
    units = above.pop() if has_units else [""] * width
    samples = [row for row in rows[first:] if len(row) == width and any(row)]
    commas = any("," in cell and NUMBER.fullmatch(cell) for row in samples for cell in row)
    return Layout(
        path,
        "utf8" if encoding in ("ascii", "utf_8") else encoding,
        separator,
        "," if commas else ".",
        first,
        bool(above),
        above[-1] if above else [str(number + 1) for number in range(width)],
        units,
        samples,
    )


def read_blocks(layout: Layout, types: Mapping[int, pa.DataType]) -> Iterator[dict[int, pa.Array]]:
    """The columns at the given positions, a block of rows at a time."""
    reading = arrow_csv.ReadOptions(
        use_threads=False,  # Only then do errors carry a row number.
        block_size=BLOCK_BYTES,
        skip_rows=layout.lines_above,
        column_names=[str(index) for index in range(len(layout.names))],
        encoding=layout.encoding,
    )
    parsing = arrow_csv.ParseOptions(
        delimiter=layout.separator,
        invalid_row_handler=lambda row: "error" if row.text.strip(SEPARATORS + " ") else "skip",
    )
    converting = arrow_csv.ConvertOptions(
        include_columns=[str(index) for index in types],
        column_types={str(index): kind for index, kind in types.items()},
        null_values=MISSING,
        strings_can_be_null=True,
        decimal_point=layout.decimal,
    )
    try:
        with open_bytes(layout.path) as stream:
            for batch in arrow_csv.open_csv(stream, reading, parsing, converting):
                yield dict(zip(types, batch.columns, strict=True))
    except pa.ArrowInvalid as error:
        raise AnxdbError(_explain(str(error), layout)) from None


def _explain(error: str, layout: Layout) -> str:
    if cell := _BAD_CELL.search(error):
        name = layout.names[int(cell[1])]
        return f"in row {cell[2]}, {name} is {cell[3][:40]!r}, which is not a number. Correct or empty it."
    if row := _BAD_ROW.search(error):
        cause = "the file was cut short or damaged" if int(row[3]) < int(row[2]) else "it is damaged"
        return f"row {row[1]} has {row[3]} fields, not {row[2]}, so {cause}. Copy or export it again."
    return f"it is not a table of samples ({error[:200]})."


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator), [])


def _separator(lines: list[str]) -> str:
    if stated := SEPARATOR_LINE.fullmatch(lines[0] if lines else ""):
        return stated[1]
    filled = [line.strip(" ") for line in lines if line.strip()]
    late = filled[len(filled) // 2 :]
    for separator in SEPARATORS + " ":
        if 2 * sum(len(_cells(line, separator)) > 1 for line in late) > len(late):
            return "\t" if separator == "," and _is_one_column_with_decimal_commas(filled) else separator
    return "\t"


def _is_one_column_with_decimal_commas(lines: list[str]) -> bool:
    numbers = [line for line in lines if NUMBER.fullmatch(line)]
    header = [line for line in lines[: lines.index(numbers[0])] if line[0] != "#"] if numbers else []
    if header:
        return "," not in header[-1]
    # Two columns of whole numbers would begin with a time or a count, which never repeats.
    return len({line.partition(",")[0] for line in numbers}) < len(numbers)


def _is_value(cell: str) -> bool:
    return len(cell) < 50 and bool(NUMBER.fullmatch(cell) or _TIME.fullmatch(cell))


def _is_header(row: list[str], line: str) -> bool:
    is_remark = line.startswith("#") and len(row) == 1
    return any(row) and not is_remark and not SEPARATOR_LINE.fullmatch(line)


def _first_sample_row(rows: list[list[str]]) -> int:
    """The first row with values where the later rows have them. Titles and export details have not."""
    filled = [row for row in rows if any(map(_is_value, row))]
    if not filled:
        blank = [row for row in rows if row and all(cell in MISSING for cell in row)]
        if len(blank) > HEAD_LINES // 2:
            return rows.index(blank[0])
        raise NoSignalError("it has no samples. Check the export.")
    model = filled[(len(filled) - 1) // 2]
    columns = [index for index, cell in enumerate(model) if _is_value(cell)]
    return next(
        number
        for number, row in enumerate(rows)
        if len(row) == len(model)
        and any(row)
        and all(_is_value(row[index]) or row[index] in MISSING for index in columns)
    )
