"""Progress of long work, drawn on standard error when that is a terminal."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Pass `items` through, with a progress bar."""
    if not sys.stderr.isatty():
        return items
    from rich import console, progress

    return progress.track(items, description, total, console=console.Console(stderr=True), transient=True)
