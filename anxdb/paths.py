"""A path as a caller may give it."""

import os

PathLike = str | os.PathLike[str]
