"""One activity's raw signals. Light to import, so that they can be gathered before any kernel is loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Trace:
    """What one recording holds of an activity.

    `signal` is "ecg" (any unit) or "eda" (uS), at `rate` Hz with NaN for missing samples; or "rr": intervals
    in ms, with no rate. `start_s` is the time of the first sample or beat, and `excluded` lists stretches to
    leave out, both in seconds from the activity's start.
    """

    signal: str
    samples: NDArray[np.floating[Any]]
    rate: float | None = None
    start_s: float = 0.0
    excluded: Sequence[tuple[float, float]] = ()


@dataclass(frozen=True)
class Signals:
    """An activity's length and its traces. Of several of a kind, a window comes from the first usable one."""

    duration_s: float
    traces: Sequence[Trace]

    def in_order_of_trust(self) -> list[Trace]:
        """The traces, with a device's own intervals after any ECG, since their detector is unknown."""
        return sorted(self.traces, key=lambda trace: trace.signal == "rr")


def rejoin(traces: list[Trace]) -> list[Trace]:
    """Join the files into which a device split one recording, so that windows can span the seam."""
    joined: dict[int, Trace] = {}
    for place, trace in sorted(enumerate(traces), key=lambda each: each[1].start_s):
        for earlier, head in joined.items():
            if _continues(head, trace):
                samples = np.concatenate([head.samples, trace.samples])
                joined[earlier] = replace(head, samples=samples, excluded=[*head.excluded, *trace.excluded])
                break
        else:
            joined[place] = trace
    return [joined[place] for place in sorted(joined)]


def _continues(head: Trace, tail: Trace) -> bool:
    if head.rate is None or (head.signal, head.rate) != (tail.signal, tail.rate):
        return False
    return abs((tail.start_s - head.start_s) * head.rate - len(head.samples)) < 1.5
