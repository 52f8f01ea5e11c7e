"""A stretch of time on some clock."""

Span = tuple[float, float]
"""Its first and last second."""
