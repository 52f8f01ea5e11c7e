"""What all figures share: a journal's page width, and marks that do not depend on telling red from green."""

import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from math import ceil
from typing import Any

from matplotlib import rc_context, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

FigureRows = Sequence[dict[str, Any]]

WIDTH_INCHES = 7.0
PNG_DPI = 250
LONGEST_LABEL = 24
GREY = "#666666"
# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#000000", "#56B4E9", "#D55E00")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#e3e3e3",
    "grid.linewidth": 0.5,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    # Publishers refuse Type 3 fonts.
    "pdf.fonttype": 42,
    # A dataset may have dollar signs in its name.
    "text.parse_math": False,
}


class Palette:
    """A colour and a marker for each name, in the order first met."""

    def __init__(self, names: Iterable[str]) -> None:
        self._places = {name: place for place, name in enumerate(names)}

    def colour(self, name: str) -> str:
        return COLOURS[self._place(name) % len(COLOURS)]

    def marker(self, name: str) -> str:
        return MARKERS[self._place(name) % len(MARKERS)]

    def _place(self, name: str) -> int:
        return self._places.setdefault(name, len(self._places))


def render(drawing: Callable[[], Figure], warning: str) -> dict[str, bytes]:
    """Draw in the house style, whatever the user's matplotlibrc, with `warning` in the top corner."""
    with style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        with rc_context({"figure.constrained_layout.use": True}):
            figure = drawing()
        if warning:
            figure.suptitle(warning, x=0.995, ha="right", fontsize=7, color=GREY, style="italic")
        png, pdf = io.BytesIO(), io.BytesIO()
        # Laid out once here, as each savefig would otherwise draw the whole figure an extra time to do it.
        figure.set_dpi(PNG_DPI)
        ConstrainedLayoutEngine(w_pad=0.06, h_pad=0.06).execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(png, format="png", dpi=PNG_DPI)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {"png": png.getvalue(), "pdf": pdf.getvalue()}


def panels(count: int, height: float) -> tuple[Figure, list[Axes]]:
    """Panels in rows of up to three, each row `height` inches tall. Four panels make a square."""
    columns = 2 if count == 4 else min(count, 3)
    rows = ceil(count / columns)
    figure = Figure((WIDTH_INCHES * (0.55 if count == 1 else 1), rows * height + 0.3))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def title(axes: Axes, place: int, text: str) -> None:
    """A panel's title, lettered unless it is the only one."""
    alone = axes.get_gridspec().get_geometry() == (1, 1)  # type: ignore[union-attr]
    axes.set_title(text if alone else f"({chr(ord('a') + place % 26)}) {text}")


def short(name: str) -> str:
    """A name that fits beside an axis. The space keeps a leading _ from hiding it from the legend."""
    name = name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 9]}…{name[-8:]}"
    return f" {name}" if name.startswith("_") else name


def grouped(rows: FigureRows, column: str) -> dict[Any, list[dict[str, Any]]]:
    """Rows by the value of a column, in the order first met."""
    groups: dict[Any, list[dict[str, Any]]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


def values(rows: FigureRows, column: str) -> list[Any]:
    return [row[column] for row in rows]
