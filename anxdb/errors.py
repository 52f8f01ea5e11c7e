"""The one error that users are meant to see."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

MOST_NAMES_LISTED = 12


@dataclass(frozen=True)
class Option:
    """A fix: giving an option, named as its keyword is, perhaps with a value such as `example`.

    `when` leads into it, as in "If they began together". `also` names options that go with it, and `verb` is
    what the command line says to do with them.
    """

    name: str
    example: str = ""
    when: str = ""
    verb: str = "pass"
    also: tuple[str, ...] = ()

    def __str__(self) -> str:
        first, *others = (f"--{name.replace('_', '-')}" for name in self.names)
        return self.sentence(f"{self.verb} {listed([f'{first} {self.example}'.strip(), *others])}")

    @property
    def names(self) -> tuple[str, ...]:
        """Every option that is needed."""
        return self.name, *self.also

    def sentence(self, action: str) -> str:
        """An instruction, given in lower case, as a sentence that begins with `when`."""
        return f"{self.when}, {action}." if self.when else f"{action[0].upper()}{action[1:]}."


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
        self.parts: list[str | Fix] = [
            each for part in parts for each in (part.parts if isinstance(part, AnxdbError) else [part])
        ]

    def __str__(self) -> str:
        return self.worded(str)

    @property
    def fixes(self) -> list[Fix]:
        """The options and commands that would mend it."""
        return [part for part in self.parts if not isinstance(part, str)]

    def worded(self, wording: Wording) -> str:
        """The message, with each fix as `wording` puts it. A part that begins a new line gets no space."""
        message, separator = "", ""
        for part in self.parts:
            if text := part if isinstance(part, str) else wording(part):
                message += text if text.startswith("\n") else separator + text
                # A command line has no full stop, so what follows it would read as its arguments.
                separator = ". " if isinstance(part, Command) and not text.endswith(".") else " "
        return message

    def at(self, place: object) -> Self:
        """The same error, with where it happened."""
        return type(self)(f"{place}:", self)


def listed(names: Iterable[str], word: str = "and") -> str:
    """Names as a sentence lists them: "a, b and c"."""
    *others, last = list(names) or [""]
    return f"{', '.join(others)} {word} {last}" if others else last


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that helps someone who typed `name` but meant one of `known`."""
    by_folded = {each.casefold(): each for each in sorted(known)}
    if not by_folded:
        return "There are none yet."
    if len(by_folded) <= MOST_NAMES_LISTED:
        return f"Choose from {', '.join(by_folded.values())}."
    nearest = get_close_matches(name.casefold(), by_folded, n=3, cutoff=0)
    return f"The nearest are {', '.join(by_folded[each] for each in nearest)}."
