"""One wide relation for each feature recipe."""

from collections.abc import Callable

from sqlalchemy.orm import Session


def feature_relations(db: Session) -> dict[str, Callable[[], str]]:
    """For each relation's name, a function that writes its query."""
    return {}
