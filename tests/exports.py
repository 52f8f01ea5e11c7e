"""Writing files as devices do, for the tests and the benchmark of importing."""

from datetime import UTC, datetime

import numpy as np
import openpyxl

START = datetime(2025, 3, 14, 9, tzinfo=UTC)
LEADS = ["ECG_LA-RA_24BIT", "ECG_LL-RA_24BIT", "ECG_LL-LA_24BIT", "ECG_Vx-RL_24BIT"]
UNITS = {"GSR_Skin_Conductance": "uS", "GSR_Skin_Resistance": "kOhms", "GSR_Range": "no_units"}


def shimmer_lines(columns, rate, start=START, device="Shimmer_B64E", formatted=False, separator="\t"):
    """The lines of a Consensys export: the separator, names, units, then a line for each sample."""
    times_ms = start.timestamp() * 1000 + np.arange(len(next(iter(columns.values())))) * 1000 / rate
    if formatted:
        time_name, time_unit = "Timestamp_FormattedUnix", "yyyy/mm/dd hh:mm:ss.000"
        written = np.datetime_as_string(times_ms.astype("datetime64[ms]"))
        times = [each.replace("-", "/").replace("T", " ") for each in written]
    else:
        time_name, time_unit = "Timestamp_Unix", "ms"
        times = [f"{each!r}E12" for each in (times_ms / 1e12).tolist()]
    rows = [
        [f"{device}_{name}_CAL" for name in (time_name, *columns)],
        [time_unit, *(UNITS.get(name, "mV") for name in columns)],
        *zip(times, *(map(repr, np.asarray(each, float).tolist()) for each in columns.values()), strict=True),
    ]
    return [f'"sep={separator}"', *(separator.join(row) + separator for row in rows)]


def write_lines(path, lines, ending="\n", encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}{ending}" for line in lines).encode(encoding))
    return path


def write_shimmer(path, columns, rate, **options):
    return write_lines(path, shimmer_lines(columns, rate, **options))


def write_workbook(path, rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(path)
    return path


def wave(count, seed=0):
    """Samples that no other seed gives, in the range of both an ECG in mV and an EDA in uS."""
    return np.round(np.random.default_rng(seed).uniform(1, 2, count), 4)
