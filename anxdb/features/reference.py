"""NeuroKit's values of the HRV features, which ours are held to."""

import warnings
from collections.abc import Mapping

import neurokit2 as nk
import numpy as np

from anxdb.arrays import Floats, Ints
from anxdb.features.families.time_domain import BIN_MS
from anxdb.features.hrv_definitions import HRV_NAMES

# NeuroKit has no true band powers.
COMPARED_NAMES = tuple(name for name in HRV_NAMES if not name.endswith("_ms2"))
# With fewer, NeuroKit's functions raise errors.
FEWEST_BEATS = 14


def neurokit_hrv(beats_ms: Ints) -> dict[str, float]:
    """One window's features under our names, NaN where NeuroKit's are absent or not finite."""
    found: dict[str, float] = {}
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for family in (nk.hrv_time, nk.hrv_frequency, nk.hrv_nonlinear, nk.hrv_rqa):
            row = family(beats_ms, sampling_rate=1000).iloc[0]
            found |= {
                name.removeprefix("HRV_"): float(value) for name, value in row.items() if np.isfinite(value)
            }
    return {name: found.get("CD" if name == "CorrDim" else name, np.nan) for name in COMPARED_NAMES}


def differences(ours: Mapping[str, float | None], beats_ms: Ints) -> Floats:
    """For each of `COMPARED_NAMES`, how far our value is from NeuroKit's: infinite if only one is defined."""
    theirs = neurokit_hrv(beats_ms)
    tinn_ms = ours["TINN"]
    if (
        tinn_ms
        and theirs["TINN"] > 0
        and _fit_alike(np.diff(beats_ms) / 1000 * 1000, tinn_ms, theirs["TINN"])
    ):
        theirs["TINN"] = tinn_ms
    pairs = np.array([(ours[name], theirs[name]) for name in COMPARED_NAMES], dtype=float)
    distance = np.nan_to_num(np.abs(pairs[:, 0] - pairs[:, 1]), nan=np.inf)
    return np.where(np.isnan(pairs).all(axis=1), 0.0, distance)


def _fit_alike(rr_ms: Floats, *widths_ms: float) -> bool:
    """Whether triangles of these widths fit the histogram equally well, so that rounding picks TINN."""
    counts, _ = np.histogram(rr_ms, np.arange(0, rr_ms.max() + BIN_MS, BIN_MS))
    errors = []
    for width_ms in widths_ms:
        side = counts[counts.argmax() : int((rr_ms.min() + width_ms) / BIN_MS) + 2]
        errors.append(np.sum((side - np.linspace(counts.max(), 0, len(side))) ** 2))
    return bool(np.ptp(errors) < 1e-9 and max(widths_ms) < np.ptp(rr_ms))
