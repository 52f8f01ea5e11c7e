"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_NAMES_LISTED = 12


class AnxdbError(Exception):
    """A problem that the user can mend. Its message names the place, the cause and the fix."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that helps someone who typed `name` but meant one of `known`."""
    by_folded = {each.casefold(): each for each in sorted(known)}
    if not by_folded:
        return "There are none yet."
    if len(by_folded) <= MOST_NAMES_LISTED:
        return f"Choose from {', '.join(by_folded.values())}."
    nearest = get_close_matches(name.casefold(), by_folded, n=3, cutoff=0)
    return f"The nearest are {', '.join(by_folded[each] for each in nearest)}."
