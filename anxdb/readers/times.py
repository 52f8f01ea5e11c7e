"""Dates and times as people type them, read without guessing."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Literal

from dateutil import parser

from anxdb.errors import AnxdbError

DateOrder = Literal["day-first", "month-first"]

EXAMPLE = "2025-03-14 09:30:00"
MAX_CHARACTERS = 80
YEARS = range(1900, 2200)
EXCEL_EPOCH = datetime.fromisoformat("1899-12-30")

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?", re.ASCII)
_UNIX = re.compile(r"(?P<seconds>1\d{9}([.,]\d+)?)|1\d{12}([.,]\d+)?")
_EXCEL_SERIAL = re.compile(r"[3-6]\d{4}[.,]\d+")
_YEAR_LAST = re.compile(r"(?<![\d:/.+-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_DOTTED_CLOCK = re.compile(r"(?<!\S)(\d\d?)[.h](\d\d)(?=( ?[ap]m)?$)", re.IGNORECASE)
_NAMED_OFFSET = re.compile(r"(GMT|UTC) ?(?=[+-]\d)", re.IGNORECASE)
# Two defaults that differ in every field show which fields a text leaves out.
_DEFAULTS = datetime.fromisoformat("2000-01-01 00:00"), datetime.fromisoformat("2004-03-03 01:01")


class AmbiguousDateError(AnxdbError):
    """A date whose day and month could be either way round."""


def parse_instant(
    text: str, zone: tzinfo, day: date | None = None, order: DateOrder | None = None
) -> datetime:
    """The UTC instant that `text` names. A time with no zone is in `zone`; one with no date is on `day`."""
    return to_utc(parse_as_written(text, day, order), zone)


def parse_as_written(text: str, day: date | None = None, order: DateOrder | None = None) -> datetime:
    """A date and time that has a zone only if `text` states one."""
    written_day, clock = _split(text, order)
    if clock is None:
        raise AnxdbError(f"{text!r} has no time of day. Write it like {EXAMPLE}.")
    day = written_day or day
    if day is None:
        raise AnxdbError(f"{text!r} has no date. Write it like {EXAMPLE}.")
    return datetime.combine(day, clock)


def parse_date(text: str, order: DateOrder | None = None) -> date:
    """The calendar day that `text` names."""
    day, _ = _split(text, order)
    if day is None:
        raise AnxdbError(f"{text!r} is not a date. Write it like {EXAMPLE[:10]}.")
    return day


def to_utc(moment: datetime, zone: tzinfo) -> datetime:
    """Place a zoneless `moment` in `zone`, unless a change of the clocks repeats or skips it."""
    if moment.tzinfo is None:
        first, second = moment.replace(tzinfo=zone, fold=0), moment.replace(tzinfo=zone, fold=1)
        gained = first.astimezone(UTC) - second.astimezone(UTC)
        if gained < timedelta(0):
            raise AnxdbError(
                f"{moment} occurs twice in {zone}, because the clocks went back. "
                f"Write {first.isoformat(' ')} or {second.isoformat(' ')}."
            )
        if gained:
            raise AnxdbError(f"{moment} never occurred in {zone}: the clocks went forward. Check the time.")
        moment = first
    return moment.astimezone(UTC)


def evident_order(texts: list[str]) -> DateOrder | None:
    """The order of day and month, where some of `texts` can be read only one way and none only the other."""
    pairs = [(int(found[1]), int(found[3])) for text in texts if (found := _YEAR_LAST.search(text))]
    day_first, month_first = any(a > 12 for a, _ in pairs), any(b > 12 for _, b in pairs)
    if day_first == month_first:
        return None
    return "day-first" if day_first else "month-first"


def _split(text: str, order: DateOrder | None) -> tuple[date | None, time | None]:
    if len(text) > MAX_CHARACTERS:
        raise AnxdbError(f"{text[:20]!r}... is too long for a date and time. Write it like {EXAMPLE}.")
    standardised = _standard_spelling(" ".join(text.split()), order)
    try:
        if _ISO.fullmatch(standardised):  # The usual spelling, read a hundred times sooner.
            one = other = datetime.fromisoformat(standardised)
        else:
            one, other = (
                parser.parse(standardised, default=default, tzinfos=_known_zone) for default in _DEFAULTS
            )
        one.utcoffset()  # Raises for an offset of a day or more.
    except (ValueError, OverflowError, ArithmeticError):
        raise AnxdbError(f"{text!r} is not a date or time. Write it like {EXAMPLE}.") from None
    stated = [getattr(one, field) == getattr(other, field) for field in ("year", "month", "day")]
    if any(stated) and not (all(stated) and one.year in YEARS):
        raise AnxdbError(f"{text!r} is not a whole date. Write it like {EXAMPLE}.")
    return one.date() if all(stated) else None, one.timetz() if one.hour == other.hour else None


def _standard_spelling(text: str, order: DateOrder | None) -> str:
    """Rewrite the spellings that dateutil would refuse or, worse, guess at."""
    if unix := _UNIX.fullmatch(text):
        seconds = float(text.replace(",", ".")) / (1 if unix["seconds"] else 1000)
        return datetime.fromtimestamp(seconds, UTC).isoformat()
    if _EXCEL_SERIAL.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86400)
        return (EXCEL_EPOCH + timedelta(seconds=seconds)).isoformat()
    text = _NAMED_OFFSET.sub("", text)  # dateutil reads GMT+2 as POSIX does, two hours behind.
    text = _YEAR_LAST.sub(lambda found: _year_first(found, order), text, count=1)
    return _DOTTED_CLOCK.sub(r"\1:\2", text)


def _year_first(found: re.Match[str], order: DateOrder | None) -> str:
    first, second = int(found[1]), int(found[3])
    year = found[4] if len(found[4]) == 4 else f"20{found[4]}"
    day_first, month_first = f"{year}-{second:02}-{first:02}", f"{year}-{first:02}-{second:02}"
    if order:
        return day_first if order == "day-first" else month_first
    if first != second and max(first, second) <= 12:
        raise AmbiguousDateError(
            f"{found[0]!r} could have the day or the month first. Write {day_first} or {month_first}."
        )
    return day_first if first > 12 else month_first


def _known_zone(name: str | None, offset_s: int | None) -> int | None:
    if name and offset_s is None:
        raise AnxdbError(f"The zone {name} means different things in different places. Write it like +05:30.")
    return offset_s
