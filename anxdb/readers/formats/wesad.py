"""WESAD's pickles (Schmidt et al. 2018), read without letting them run code."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
from numpy._core import multiarray, numeric

from anxdb.errors import AnxdbError
from anxdb.readers.channels import choose
from anxdb.readers.recording import Hints, Recording

RATE = 700.0
UNITS = {"ECG": "mV", "EDA": "uS"}


def _plain_dtype(*arguments: Any) -> np.dtype[Any]:
    # An array of objects laid over a pickle's own bytes would be a list of pointers of its choosing.
    dtype: np.dtype[Any] = np.dtype(*arguments)
    if dtype.kind not in "biuf":
        raise pickle.UnpicklingError(f"it holds an array of {dtype}, not of numbers")
    return dtype


_ALLOWED: dict[tuple[str, str], Any] = {
    # Only ever an argument of _reconstruct, so the class itself is never handed over to be called.
    ("numpy", "ndarray"): None,
    ("numpy", "dtype"): _plain_dtype,
    ("numpy._core.multiarray", "_reconstruct"): lambda *_: multiarray._reconstruct(np.ndarray, (0,), b"b"),
    ("numpy._core.numeric", "_frombuffer"): numeric._frombuffer,
    # How Python 3 writes bytes under the protocol that Python 2 can read.
    ("_codecs", "encode"): lambda text, _: text.encode("latin1"),
}


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        key = module.replace("numpy.core", "numpy._core"), name
        if key not in _ALLOWED:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}, and only arrays are allowed")
        return _ALLOWED[key]


def recognises(path: Path, head: bytes) -> bool:
    return path.suffix.lower() == ".pkl"


def read(path: Path, hints: Hints) -> list[Recording]:
    recordings, _ = read_labelled(path, hints)
    return recordings


def read_labelled(path: Path, hints: Hints) -> tuple[list[Recording], np.ndarray]:
    """The chest recordings, and the number of the condition at each of their samples."""
    try:
        with path.open("rb") as file:
            subject = _ArraysOnly(file, encoding="latin1").load()
        chest = {name: np.array(subject["signal"]["chest"][name], float).ravel() for name in UNITS}
        labels = np.array(subject["label"], int).ravel()
    except (pickle.UnpicklingError, EOFError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise AnxdbError(f"it is cut short or is not a WESAD pickle ({error}). Download it again.") from None
    if any(len(values) != len(labels) for values in chest.values()):
        raise AnxdbError("its signals and its labels differ in length. Download it again.")
    names = list(UNITS)
    chosen = {signal: names[index] for signal, index in choose(names, hints).items()}
    return [
        Recording(signal, chest[name], name, RATE, UNITS[name], device="RespiBAN")
        for signal, name in chosen.items()
    ], labels
