"""A made-up kind of signal with three axes, in the one file that a new kind needs."""

from dataclasses import dataclass

import numpy as np

from anxdb.features.kind import Modality, SignalKind, Unit, family
from anxdb.features.windows import Findings, MeasuredWindows, outside, shifted

FEATURES = tuple(
    family("tilt", "posture", [(f"tilt_{axis}", "deg", f"Mean tilt about {axis}") for axis in "xyz"])
)


@dataclass
class AnalysedTilt:
    trace: object
    duration_s: float
    recipe: object
    warning = None

    def findings(self):
        return Findings(np.empty(0), np.empty(0, bool), shifted(outside(self.trace), self.trace.start_s))

    def measure(self, starts_s):
        measured = MeasuredWindows.judged(
            starts_s, self.recipe.window, self.findings().unusable, len(FEATURES)
        )
        for index in np.flatnonzero(measured.usable):
            window = self.trace.cut(starts_s[index], starts_s[index] + self.recipe.window)
            measured.values[:, index] = window.samples.mean(axis=0)
        return measured


KIND = SignalKind(
    name="tilt",
    title="Tilt",
    modality=Modality("tilt", "tilt", FEATURES),
    analyse=AnalysedTilt,
    column_pattern=r"\btilt\b",
    units={"deg": Unit(1), "turns": Unit(360)},
    rates_hz=(1, 100),
    axes=("x", "y", "z"),
)
