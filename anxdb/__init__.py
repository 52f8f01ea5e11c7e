"""From an ECG and EDA lab session to the tables of a paper, with every step a row that SQL can reach."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from anxdb.errors import AnxdbError
from anxdb.versions import RELEASE

if TYPE_CHECKING:
    from anxdb.db.study import Study as open  # noqa: N813
    from anxdb.features.eda import eda_features
    from anxdb.features.hrv import hrv_features
    from anxdb.signals.beats import find_beats
    from anxdb.stages.saved_models import load_model
    from anxdb.stages.stream import Stream

__version__ = RELEASE

# Loaded on first use, so that the command line starts without NumPy, numba or SQLAlchemy.
_HOMES = {
    "open": "anxdb.db.study:Study",
    "find_beats": "anxdb.signals.beats:find_beats",
    "hrv_features": "anxdb.features.hrv:hrv_features",
    "eda_features": "anxdb.features.eda:eda_features",
    "load_model": "anxdb.stages.saved_models:load_model",
    "Stream": "anxdb.stages.stream:Stream",
}

__all__ = ["AnxdbError", "Stream", "eda_features", "find_beats", "hrv_features", "load_model", "open"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'anxdb' has no attribute {name!r}")
    module, attribute = _HOMES[name].split(":")
    return getattr(import_module(module), attribute)


def __dir__() -> list[str]:
    return __all__
