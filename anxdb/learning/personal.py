"""Calibration to the person: features as departures from that person's own other windows."""

import numpy as np

from anxdb.learning.method import Calibration
from anxdb.learning.samples import Floats

# Below this size, in a feature's own unit, the logarithm becomes a line, so that 0 and less are defined.
LOG_FLOOR = 0.001


def rescale(X: Floats, calibration: Calibration) -> Floats:
    """Features on the scale where they are compared. On a logarithmic one, a device's gain cancels."""
    return np.arcsinh(X / (2 * LOG_FLOOR)) if calibration.log else X


def calibrate(X: Floats, reference: Floats, calibration: Calibration) -> Floats:
    """One person's windows less the mean of their `reference` windows, or NaN where that has no value."""
    defined = ~np.isnan(reference)
    with np.errstate(invalid="ignore"):
        level = np.nansum(rescale(reference, calibration), axis=0) / defined.sum(axis=0)
    return np.asarray(rescale(X, calibration) - level)
