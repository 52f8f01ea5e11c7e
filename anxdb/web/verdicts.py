"""Whether recordings are good, by the test that extraction will put them to."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from anxdb.db.placement import Cut
from anxdb.features.inputs import Signals, Trace
from anxdb.features.recipe import FeatureRecipe
from anxdb.features.table import window_table
from anxdb.signals.simulate import Body, simulate_beats, simulate_ecg, simulate_eda
from anxdb.stages.activity_signals import load_signals
from anxdb.web.overview import KIND_OF, POOR_BELOW

GOOD_FROM = 0.8


@dataclass(frozen=True)
class Verdict:
    """How many of an activity's windows are usable in one signal, and what spoils most of the rest."""

    usable: int
    windows: int
    problem: str | None

    @property
    def tone(self) -> str:
        if self.usable < POOR_BELOW * self.windows:
            return "bad"
        return "good" if self.windows and self.usable >= GOOD_FROM * self.windows else "warn"


def judge(root: Path, cuts: list[Cut], recipe: FeatureRecipe) -> dict[str, Verdict]:
    """A verdict for each of ECG and EDA that the activity has."""
    table = window_table(load_signals(root, cuts), recipe).table
    verdicts = {}
    for kind in {KIND_OF[cut.signal] for cut in cuts}:
        problems = Counter(table[f"{kind}_problem"].to_pylist())
        usable = problems.pop(None, 0)
        verdicts[kind] = Verdict(usable, len(table), max(problems, key=problems.__getitem__, default=None))
    return verdicts


def warm_up() -> None:
    """Load the compiled signal code, so that the first recording to be viewed need not wait for it."""
    rng, rate, calm = np.random.default_rng(0), 128, np.zeros(70)
    body = Body.draw(rng)
    ecg = simulate_ecg(body, simulate_beats(body, calm, rng), len(calm), rate, rng)
    traces = [Trace("ecg", ecg, rate), Trace("eda", simulate_eda(body, calm, rate, rng), rate)]
    window_table(Signals(len(calm), traces), FeatureRecipe.load("default"))
