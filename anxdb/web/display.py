"""How times are written on a page."""

from datetime import datetime

from anxdb.web.pages import the_study


def local(instant: datetime | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
    """An instant on the lab's clock."""
    return instant.astimezone(the_study().timezone).strftime(pattern) if instant else ""


def clock(seconds: float) -> str:
    """A length of time, as 2:30 or 1:02:30."""
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
