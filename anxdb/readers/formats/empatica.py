"""Empatica E4 `EDA.csv`: the start in Unix seconds, the rate, then one reading in uS on each line."""

import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from anxdb.readers.columns import UNIX_SECONDS, read_columns
from anxdb.readers.layout import find_layout, read_head
from anxdb.readers.recording import Hints, NoSignalError, Recording
from anxdb.readers.text import words

OTHER_SENSORS = {"bvp", "hr", "temp"}

_LONE_NUMBER = re.compile(rb'^[^\w.-]*(\d+(?:[.,]\d+)?(?:[eE][-+]\d+)?)[",;\s]*$')
# Its list of pulse intervals, which leaves out every beat that the device was unsure of.
_INTERVALS = re.compile(rb"\W*1\d{9}\.0+, ?IBI")


def recognises(path: Path, head: bytes) -> bool:
    lone = (_LONE_NUMBER.match(line) for line in head[:500].splitlines())
    start, rate, *_ = [float(found[1].replace(b",", b".")) for found in lone if found] + [0.0, 0.0]
    return (UNIX_SECONDS[0] < start < UNIX_SECONDS[1] and 1 <= rate <= 1000) or bool(_INTERVALS.match(head))


def read(path: Path, hints: Hints) -> list[Recording]:
    # The E4's other files have the same layout, and only their names tell them apart.
    named = set(words(path.name))
    is_other = (named & OTHER_SENSORS and "eda" not in named) or _INTERVALS.match(read_head(path))
    if is_other or hints.signal not in (None, "eda"):
        raise NoSignalError("it is an Empatica E4 file, of which only the EDA in EDA.csv can be used.")
    (column,) = read_columns(find_layout(path), {0: "eda"}, None, hints)
    start, rate, values = column.values[0], column.values[1], column.values[2:]
    if len(values) and values[0] == 0:
        values[0] = np.nan  # Written before the sensor has taken a reading.
    return [Recording("eda", values, "EDA", float(rate), "uS", datetime.fromtimestamp(start, UTC))]
