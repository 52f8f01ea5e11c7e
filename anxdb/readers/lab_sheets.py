"""The columns of a lab's sheets, and the meaning of what people type into them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Protocol

from anxdb.errors import AnxdbError
from anxdb.features.definitions import KINDS
from anxdb.readers.channels import signal_named
from anxdb.readers.sheets import EMPTY, Sheet, SheetKind
from anxdb.readers.text import fold, words

_ID = "( ?(id|code|number|no|name))?"
_PARTICIPANT = f"participant{_ID}", f"subject{_ID}|pid", r".*\bparticipant (id|code|number)\b.*", "id|code"
_ACTIVITY = f"activity{_ID}", f"(task|phase){_ID}", r"(which|what|select the) (activity|task)\b.*"
_SESSION = (f"session{_ID}",)
_START = ("start( ?(time|date ?time|timestamp))?|started( at)?", "begin|onset|from")

PARTICIPANTS = SheetKind(
    "participants",
    ["participant"],
    {
        "participant": _PARTICIPANT,
        "person": [f"person{_ID}"],
        "age": ["age( (in )?(years|yrs|y))?", "age (band|group|range)"],
        "gender": ["gender", "sex"],
        "home_location": ["home ?location", "home|location"],
    },
)
ACTIVITIES = SheetKind(
    "activities",
    ["participant", "activity"],
    {
        "participant": _PARTICIPANT,
        "activity": _ACTIVITY,
        "session": _SESSION,
        "date": ["(session )?date"],
        "start": _START,
        "end": ["end( ?(time|date ?time|timestamp))?|ended( at)?", "(stop|finish)( ?time)?|to"],
        "label": ["label", "anxious"],
        "seat": ["seat( (number|no))?"],
        "ecg_device": ["ecg ?device"],
        "eda_device": ["(eda|gsr) ?device"],
    },
)
RESPONSES = SheetKind(
    "responses",
    ["participant", "activity"],
    {"participant": _PARTICIPANT, "activity": _ACTIVITY, "session": _SESSION, "repeat": ["repeat"]},
)
RECORDINGS = SheetKind(
    "recordings",
    ["participant", "file"],
    {
        "participant": _PARTICIPANT,
        "file": ["file( ?(name|path))?", "path"],
        "activity": _ACTIVITY,
        "session": _SESSION,
        "repeat": ["repeat"],
        "signal": ["signal( type)?"],
        "column": ["column( name)?", "channel"],
        "rate": ["(sampl(e|ing) ?)?rate( hz)?", "fs|hz|(sampling )?frequency( hz)?"],
        "unit": ["units?"],
        "start": _START,
    },
)

LABELS = {
    **dict.fromkeys(["1", "anxious", "yes", "y", "true"], 1),
    **dict.fromkeys(["0", "nonanxious", "notanxious", "no", "n", "false"], 0),
}
AGREEMENT = {"disagree": 2, "neutral": 3, "neitheragreenordisagree": 3, "agree": 4}

_NUMBER = re.compile(r"[-+]?\d{1,15}([.,]\d*)?([eE][-+]0\d)?")
_AGE_BAND = re.compile(r"\d+ ?[-\u2013] ?\d+|\d+ ?\+|[<>] ?\d+")
_WORDED_ANSWER = re.compile(
    r"(?P<a>\D*?) ?\((?P<n>-?\d{1,9})\)|(?P<m>-?\d{1,9}) ?[-\u2013=.:)(]? ?(?P<b>\D+)"
)


class AnswerScale(Protocol):
    """What a sheet needs to know of a questionnaire's item."""

    code: str
    text: str
    low: int
    high: int
    low_label: str
    high_label: str


def parse_number(text: str, what: str) -> float:
    """A number with a decimal point or comma."""
    plain = unicodedata.normalize("NFKC", text)
    if not _NUMBER.fullmatch(plain):
        raise AnxdbError(f"{what} is {text!r}, which is not a number. Correct it.")
    return float(plain.replace(",", "."))


def parse_whole(text: str, what: str) -> int:
    number = parse_number(text, what)
    if not number.is_integer():
        raise AnxdbError(f"{what} is {text}, which is not a whole number. Correct it.")
    return int(number)


def parse_activity(text: str) -> str:
    """An activity's name, without the full stop that a phone's keyboard adds."""
    return unicodedata.normalize("NFKC", text).rstrip(".")


def parse_age(text: str) -> tuple[float | None, str | None]:
    """An age in years, or else a band such as 21-25."""
    if _AGE_BAND.fullmatch(text):
        return None, text
    return parse_number(re.sub(r" ?y(ears|rs)?$", "", text), "the age"), None


def parse_rate(text: str) -> float:
    number = text.casefold().removesuffix("hz").strip()
    if re.fullmatch(r"[1-9][.,]\d{3}", number):
        raise AnxdbError(f"the rate {text} could be read two ways. Write it without a thousands separator.")
    return parse_number(number, "the rate")


def parse_signal(text: str) -> str:
    if signal := signal_named(text):
        return signal
    raise AnxdbError(f"the signal {text!r} is unknown. Write one of {', '.join(KINDS)}.")


def parse_label(text: str) -> int:
    key = f"{parse_number(text, 'the label'):g}" if _NUMBER.fullmatch(text) else fold(text)
    if key not in LABELS:
        raise AnxdbError(f"the label {text!r} is unknown. Write 1 or anxious, 0 or non-anxious, or nothing.")
    return LABELS[key]


def parse_answer(text: str, question: AnswerScale) -> int | None:
    """An answer written as `5`, `Strongly Agree (5)`, `5 - Strongly Agree` or `Strongly Agree`."""
    if text.casefold() in EMPTY:
        return None
    meanings = {fold(question.low_label): question.low, fold(question.high_label): question.high}
    if meanings == {"stronglydisagree": 1, "stronglyagree": 5}:
        meanings |= AGREEMENT
    worded = None if _NUMBER.fullmatch(text) else _WORDED_ANSWER.fullmatch(text[:200])
    if worded:
        number, wording = int(worded["n"] or worded["m"]), fold(worded["a"] or worded["b"] or "")
        if wording and meanings.get(wording, number) != number:
            raise AnxdbError(
                f"{question.code} is {text!r}, but those words mean {meanings[wording]} here. "
                "Check which way the form's scale runs."
            )
        return number
    if fold(text).isalpha() and fold(text) in meanings:
        return meanings[fold(text)]
    return parse_whole(text, question.code)


def question_columns(sheet: Sheet, questions: Sequence[AnswerScale]) -> dict[str, int]:
    """Each question's column, by its code. A header may give the question's wording, its code or both."""
    found: dict[str, list[int]] = {question.code: [] for question in questions}
    for index in sheet.other_columns:
        header = sheet.header[index]
        # Wording comes first, since a form may number its questions in another order.
        worded = [each for each in questions if fold(each.text) and fold(each.text) in fold(header)]
        coded = [each for each in questions if _has_code(header, each.code)]
        if worded or coded:
            found[max(worded or coded, key=lambda each: len(each.text)).code].append(index)
    for code, places in found.items():
        bare = [index for index in places if fold(sheet.header[index]) == fold(code)]
        found[code] = places = bare or places
        if len(places) > 1:
            both = " and ".join(repr(sheet.header[index]) for index in places)
            raise AnxdbError(f"{sheet.path}: the columns {both} could each be {code}. Keep only one.")
    if missing := [code for code, places in found.items() if not places]:
        raise AnxdbError(
            f"{sheet.path}: it has no column for {', '.join(missing)}. "
            "Head each with the question's code or its wording."
        )
    return {code: places[0] for code, places in found.items()}


def _has_code(header: str, code: str) -> bool:
    parts = words(header)
    if {"reversed", "reverse", "rev", "r", "score", "points"}.intersection(parts[1:3]):
        return fold(header) == fold(code)  # Answers are stored as given, so a recoded copy would be wrong.
    return fold(code) in (fold(header), *parts[:1], *(parts[1:] if len(parts) == 2 else []))
