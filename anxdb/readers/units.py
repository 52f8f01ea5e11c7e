"""Bringing each signal to one unit: ECG to mV, EDA to uS, RR intervals to ms."""

from dataclasses import replace

import numpy as np

from anxdb.errors import AnxdbError
from anxdb.readers.recording import FloatArray, Recording, Signal
from anxdb.readers.text import fold, words

STANDARD: dict[Signal, str] = {"ecg": "mV", "eda": "uS", "rr": "ms"}
# Beats are found whatever the scale, so an ECG needs no calibration.
UNCALIBRATED = "a.u."
FACTORS: dict[Signal, dict[str, float]] = {
    "ecg": {"mV": 1, "uV": 1e-3, "V": 1e3, "counts": 1, UNCALIBRATED: 1},
    "eda": {"uS": 1, "nS": 1e-3, "mS": 1e3, "S": 1e6, "kOhm": 1e3, "Ohm": 1e6, "MOhm": 1},
    "rr": {"ms": 1, "s": 1e3},
}
SPELLINGS = {
    "millivolt": "mv", "microvolt": "uv", "volt": "v", "adc": "counts", "adu": "counts", "raw": "counts",
    "microsiemen": "us", "umho": "us", "micromho": "us", "nanosiemen": "ns", "siemen": "s",
    "kohm": "kohm", "kiloohm": "kohm", "kilohm": "kohm", "ohm": "ohm", "mohm": "mohm", "megaohm": "mohm",
    "millisecond": "ms", "milli": "ms", "msec": "ms", "second": "s", "sec": "s", "microsecond": "us",
}  # fmt: skip
MAX_TYPICAL_US = 1000
TYPICAL_RR_MS = 200, 3000


def abbreviate(unit: str) -> str:
    """A unit's short name in lower case: `Microsiemens` and `µS` give `us`."""
    folded = fold(unit)
    return SPELLINGS.get(folded.removesuffix("s"), folded)


def recognise(unit: str | None, signal: Signal) -> str | None:
    """The usual spelling of `unit`, if `signal` can be measured in it."""
    return next((known for known in FACTORS[signal] if unit and fold(known) == abbreviate(unit)), None)


def unit_in_name(name: str, signal: Signal) -> str | None:
    """The unit that ends a column's name, as in `ECG_mV` or `EDA (µS)`."""
    after_first = words(name)[1:]
    return recognise("".join(after_first[-2:]), signal) or recognise("".join(after_first[-1:]), signal)


def ms_per_unit(intervals: FloatArray) -> int:
    """1000 for RR intervals in seconds and 1 for milliseconds, which their size tells beyond doubt."""
    return 1000 if _typical(intervals) < 10 else 1


def standardise(recording: Recording, given: str | None) -> Recording:
    """Convert from the file's unit or the `given` one. EDA with neither keeps the unit None."""
    signal, values = recording.signal, recording.values
    stated, given = recognise(recording.unit, signal), recognise(given, signal)
    if stated and given and stated != given:
        raise AnxdbError(f"it states that {recording.column} is in {stated}, not {given}. Give no unit.")
    unit = stated or given
    if signal == "rr" and unit is None:
        unit = "ms" if ms_per_unit(values) == 1 else "s"
    if signal == "ecg" and unit in (None, "counts", UNCALIBRATED):
        return replace(recording, unit=unit or UNCALIBRATED)
    if unit is None:
        return replace(recording, unit=None)
    factor = FACTORS[signal][unit]
    if unit.endswith("Ohm"):
        values = np.divide(factor, values, out=np.full_like(values, np.nan), where=values > 0)
    elif factor != 1:
        values = values * factor
    _check_plausible(signal, values, f"{recording.column}, read in {unit},")
    return replace(recording, values=values, unit=STANDARD[signal])


def _check_plausible(signal: Signal, values: FloatArray, subject: str) -> None:
    typical = _typical(values)
    if signal == "eda" and typical > MAX_TYPICAL_US:
        raise AnxdbError(f"{subject} is about {typical:,.0f} uS, which no skin conducts. Check its unit.")
    if signal == "rr" and not TYPICAL_RR_MS[0] <= typical <= TYPICAL_RR_MS[1]:
        raise AnxdbError(f"{subject} is about {typical:,.4g} ms, which is no heartbeat. Check its unit.")


def _typical(values: FloatArray) -> float:
    some = values[:: len(values) // 1000 + 1]
    some = some[~np.isnan(some)]
    return float(np.median(some)) if len(some) else 0.0
