"""A report's table, and the text of its cells in every format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Self

# Scripts and CSV files share these marks: "A1 · t" puts t under the heading A1, and a star means bold.
HEADING_SEPARATOR = " · "
BOLD_MARK = " *"


class TableCell(NamedTuple):
    value: Any
    text: str
    bold: bool


@dataclass(frozen=True)
class ReportTable:
    """Rows with their caption. `name` is the stem of its files, and `sql` the script that made it."""

    name: str
    number: str
    title: str
    notes: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    sql: str

    @property
    def heading(self) -> str:
        return f"{self.number}. {self.title}" if self.number else self.title

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The upper row of a two-row header, as each heading and the columns it spans. Empty if none."""
        upper = [column.rpartition(HEADING_SEPARATOR)[0] for column in self.columns]
        return [(heading, len(list(run))) for heading, run in groupby(upper)] if any(upper) else []

    @property
    def labels(self) -> list[str]:
        """The lower row of the header."""
        return [column.rpartition(HEADING_SEPARATOR)[2] for column in self.columns]

    @cached_property
    def cells(self) -> list[list[TableCell]]:
        return [[_cell(value, place) for place, value in enumerate(row)] for row in self.rows]

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so align right."""
        return [any(is_number(cell.value) for cell in column) for column in zip(*self.cells, strict=True)]

    @property
    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def only(self, places: Sequence[int]) -> Self:
        """The same table with just these columns."""
        rows = [[row[place] for place in places] for row in self.rows]
        return replace(self, columns=[self.columns[place] for place in places], rows=rows)

    def parts(self, widths: Sequence[int], widest: int) -> Iterator[Self]:
        """The table in runs of columns that fit in `widest`, each with the columns that name its rows.

        Columns under one heading stay together if they fit.
        """
        headings = [column.partition(HEADING_SEPARATOR)[0] for column in self.columns]
        runs = [list(run) for _, run in groupby(range(len(headings)), headings.__getitem__)]
        heading, span = self.groups[0] if self.groups else ("", 1)
        naming = [0, 1] if span > 1 and not heading and not self.numeric[1] else [0]
        room, places = widest - sum(widths[each] for each in naming), list[int]()
        for run in ([each for each in run if each not in naming] for run in runs):
            for block in [run] if sum(widths[each] for each in run) <= room else [[each] for each in run]:
                if places and block and sum(widths[each] for each in places + block) > room:
                    yield self.only(naming + places)
                    places = []
                places += block
        yield self.only(naming + places)


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _cell(value: object, place: int) -> TableCell:
    if isinstance(value, str) and place and value.endswith(BOLD_MARK):
        text = value.removesuffix(BOLD_MARK)
        return TableCell(text, _one_line(text), bold=True)
    if isinstance(value, float):
        return TableCell(value, f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}", bold=False)
    return TableCell(value, "" if value is None else _one_line(str(value)), bold=False)


def _one_line(text: str) -> str:
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)
