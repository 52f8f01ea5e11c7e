"""The one error that users are meant to see."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

MOST_NAMES_LISTED = 12


@dataclass(frozen=True)
class Option:
    """A fix: giving an option, named as its keyword is, perhaps with a value such as `example`.

    `when` leads into it, as in "If they began together".
    """

    name: str
    example: str = ""
    when: str = ""

    def __str__(self) -> str:
        option = f"--{self.name.replace('_', '-')} {self.example}".strip()
        return f"{self.when}, pass {option}." if self.when else f"Pass {option}."


@dataclass(frozen=True)
class Command:
    """A fix: running a command, given without `anxdb`. `purpose` leads into it, as in "Change it"."""

    line: str
    purpose: str = ""

    def __str__(self) -> str:
        return f"{self.purpose} with: anxdb {self.line}" if self.purpose else f"Run: anxdb {self.line}"


Fix = Option | Command
Wording = Callable[[Fix], str]


class AnxdbError(Exception):
    """A problem that the user can mend. Its message names the place, the cause and the fix.

    Its `parts` are sentences, fixes, and the errors that it passes on. Fixes are data, so that each interface
    can word them for its own users; as text, they are worded for the command line.
    """

    def __init__(self, *parts: "str | Fix | AnxdbError") -> None:
        super().__init__(*parts)
        self.parts = parts

    def __str__(self) -> str:
        return self.worded(str)

    @property
    def fixes(self) -> list[Fix]:
        """The options and commands that would mend it."""
        nested = (part.fixes if isinstance(part, AnxdbError) else [part] for part in self.parts)
        return [each for parts in nested for each in parts if not isinstance(each, str)]

    def worded(self, wording: Wording) -> str:
        """The message, with each fix as `wording` puts it. A part that begins a new line gets no space."""
        texts = (
            part
            if isinstance(part, str)
            else part.worded(wording)
            if isinstance(part, AnxdbError)
            else wording(part)
            for part in self.parts
        )
        return " ".join(filter(None, texts)).replace(" \n", "\n")

    def at(self, place: object) -> Self:
        """The same error, with where it happened."""
        return type(self)(f"{place}:", self)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that helps someone who typed `name` but meant one of `known`."""
    by_folded = {each.casefold(): each for each in sorted(known)}
    if not by_folded:
        return "There are none yet."
    if len(by_folded) <= MOST_NAMES_LISTED:
        return f"Choose from {', '.join(by_folded.values())}."
    nearest = get_close_matches(name.casefold(), by_folded, n=3, cutoff=0)
    return f"The nearest are {', '.join(by_folded[each] for each in nearest)}."
