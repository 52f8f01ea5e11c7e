"""A SQL statement's tokens, as DuckDB's own tokenizer divides it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import duckdb


class Token(NamedTuple):
    """`text` is as it was typed, with the space that follows it."""

    text: str
    kind: duckdb.token_type

    @property
    def word(self) -> str:
        """For comparing with a keyword or a sign, which nothing in quotes can equal."""
        return self.text.strip().lower()

    @property
    def name(self) -> str:
        """For comparing with a name, however it is quoted."""
        return self.word.strip("\"'")

    @property
    def is_string(self) -> bool:
        return self.kind == duckdb.token_type.string_const


END = Token("", duckdb.token_type.operator)


def tokenize(statement: str) -> list[Token]:
    """The tokens, with each comment made a space. Joined, they are the same statement."""
    encoded = statement.encode()  # DuckDB counts bytes.
    tokens: list[Token] = []
    for (start, kind), (end, _) in pairwise([*duckdb.tokenize(statement), (len(encoded), END.kind)]):
        if kind != duckdb.token_type.comment:
            tokens.append(Token(encoded[start:end].decode(), kind))
        elif tokens:
            tokens[-1] = tokens[-1]._replace(text=f"{tokens[-1].text}\n")
    return tokens


def token_at(tokens: Sequence[Token], index: int) -> Token:
    """The token there, or an empty one beyond either end."""
    return tokens[index] if 0 <= index < len(tokens) else END


def after_brackets(tokens: Sequence[Token], start: int) -> int:
    """The index after the brackets that open at `start`, or `start` itself if none do."""
    depth = 0
    for index in range(start, len(tokens)):
        depth += {"(": 1, ")": -1}.get(tokens[index].word, 0)
        if depth <= 0:
            return index + 1 if index > start else start
    return len(tokens)
