"""Empatica E4 `EDA.csv`: the start in Unix seconds, the rate, then one reading in uS on each line."""

import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from anxdb.readers.columns import read_columns
from anxdb.readers.delimited import find_layout
from anxdb.readers.recording import Hints, NoSignalError, Recording
from anxdb.readers.text import words

OTHER_SENSORS = {"bvp", "hr", "temp"}

_OPENING = re.compile(rb'(\xef\xbb\xbf)?"?1\d{9}([.,]0+)?[",;\s]*[\r\n]"?\d\d?([.,]0+)?[",;\s]*[\r\n]')


def recognises(path: Path, head: bytes) -> bool:
    return bool(_OPENING.match(head[:200]))


def read(path: Path, hints: Hints) -> list[Recording]:
    # The E4's other files have the same layout, and only their names tell them apart.
    named = set(words(path.name))
    if hints.signal not in (None, "eda") or (named & OTHER_SENSORS and "eda" not in named):
        raise NoSignalError("it is an Empatica E4 file, of which only the EDA in EDA.csv can be used.")
    (column,) = read_columns(find_layout(path), {"eda": 0}, None, hints)
    start, rate, values = column.values[0], column.values[1], column.values[2:]
    if len(values) and values[0] == 0:
        values[0] = np.nan  # Written before the sensor has taken a reading.
    return [Recording("eda", values, "EDA", float(rate), "uS", datetime.fromtimestamp(start, UTC))]
