"""Text as people save it: its encoding, and names that differ only in their spelling."""

import re
import unicodedata

from charset_normalizer import from_bytes

from anxdb.errors import AnxdbError

# What Excel and device software write, in order of preference.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = "\t;|,"


def decode(data: bytes) -> tuple[str, str]:
    """The text in `data`, and its encoding."""
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False)
    # Not the library's own ranking, which can read one accent in a long UTF-8 file as cp1252.
    match = min(matches, key=lambda each: ENCODINGS.index(each.encoding), default=None)
    if match is None:
        raise AnxdbError("it is not text. Save it as CSV in UTF-8.")
    return str(match), match.encoding


def words(name: str) -> list[str]:
    """The words of a name in lower case: `restingECG (µS)` gives resting, ecg and us."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W_]+", spaced.casefold().replace("μ", "u").replace("ω", "ohm"))


def fold(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return "".join(words(name))


def tidy(text: str) -> str:
    """Text with its accents composed, and without stray or invisible spaces."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\0", "").split())
