"""Where the migrations, recipes and report scripts that ship with anxdb are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

MIGRATIONS = _ROOT / "migrations"
PIPELINES = _ROOT / "pipelines"
REPORTS = _ROOT / "reports"
