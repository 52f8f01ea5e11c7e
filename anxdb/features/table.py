"""From one activity's raw signals to its table of windows: the path that every caller shares."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from anxdb.features.definitions import EDA_NAMES, HRV_NAMES
from anxdb.features.eda import measure_eda
from anxdb.features.hrv import measure_hrv
from anxdb.features.inputs import Signals, Trace
from anxdb.features.recipe import FeatureRecipe
from anxdb.features.windows import PROBLEMS, Measured, window_starts
from anxdb.signals.beats import Beats, analyse_ecg, beats_of_intervals
from anxdb.signals.conductance import Conductance, analyse_eda
from anxdb.signals.kernels import Floats
from anxdb.signals.stretches import Problem, Stretch

_PROBLEM_NAMES = pa.array([each and each.value for each in PROBLEMS], pa.string())


@dataclass(frozen=True)
class Windows:
    """An activity's windows, and what its owner should be told about the signals."""

    table: pa.Table
    warnings: list[str]


def window_table(signals: Signals, recipe: FeatureRecipe, starts_s: Floats | None = None) -> Windows:
    """`start_s`, the quality columns and every feature, which is null where undefined or unusable.

    The windows are the recipe's, unless their `starts_s` are given, in rising order.
    """
    if starts_s is None:
        starts_s = window_starts(signals.duration_s, recipe.window, recipe.shift)
    best: dict[str, Measured] = {}
    warnings = []
    for trace in signals.in_order_of_trust():
        if trace.signal == "eda":
            kind, measured = (
                "eda",
                measure_eda(trace_conductance(trace, recipe), starts_s - trace.start_s, recipe),
            )
        else:
            beats = trace_beats(trace, signals.duration_s)
            kind, measured = "ecg", measure_hrv(beats, signals.duration_s, starts_s, recipe)
            warnings += [beats.warning] if beats.warning else []
        if best.setdefault(kind, measured) is not measured:
            best[kind].improve(measured)

    nothing = [Stretch(-np.inf, np.inf, Problem.NO_SIGNAL)]
    ecg = best.get("ecg") or Measured.judged(starts_s, recipe.window, nothing, len(HRV_NAMES))
    eda = best.get("eda") or Measured.judged(starts_s, recipe.window, nothing, len(EDA_NAMES))
    columns = {
        "start_s": pa.array(starts_s),
        **_quality("ecg", ecg),
        "corrected_share": pa.array(ecg.corrected_share, from_pandas=True),
        **_quality("eda", eda),
        **dict(zip(HRV_NAMES, _nullable(ecg.values), strict=True)),
        **dict(zip(EDA_NAMES, _nullable(eda.values), strict=True)),
    }
    return Windows(pa.table(columns), warnings)


def trace_beats(trace: Trace, duration_s: float) -> Beats:
    """The uncorrected beats of an ECG or RR trace, and its unusable stretches, on the activity's clock."""
    if trace.rate is None:
        beats = beats_of_intervals(trace.samples, _own_excluded(trace))
    else:
        beats = analyse_ecg(trace.samples, trace.rate, _own_excluded(trace))
        beats.unusable.extend(_outside(trace, trace.rate))
    times_ms = beats.times_ms + round(1000 * trace.start_s)
    return replace(
        beats,
        times_ms=times_ms[(times_ms >= 0) & (times_ms <= 1000 * duration_s)],
        unusable=[
            Stretch(low + trace.start_s, high + trace.start_s, why) for low, high, why in beats.unusable
        ],
    )


def trace_conductance(trace: Trace, recipe: FeatureRecipe) -> Conductance:
    """The parts, responses and unusable stretches of an EDA trace, timed from its own first sample."""
    assert trace.rate is not None
    conductance = analyse_eda(trace.samples, trace.rate, recipe.min_scr_amplitude, _own_excluded(trace))
    conductance.unusable.extend(_outside(trace, trace.rate))
    return conductance


def _own_excluded(trace: Trace) -> list[tuple[float, float]]:
    return [(from_s - trace.start_s, to_s - trace.start_s) for from_s, to_s in trace.excluded]


def _outside(trace: Trace, rate: float) -> list[Stretch]:
    """Before and after a trace. Samples seldom fall on an activity's ends, so each may lack one."""
    after_s = (len(trace.samples) + 1) / rate + 1e-3
    return [Stretch(-np.inf, -1 / rate, Problem.MISSING), Stretch(after_s, np.inf, Problem.MISSING)]


def _quality(signal: str, measured: Measured) -> dict[str, pa.Array]:
    return {
        f"{signal}_usable": pa.array(measured.usable),
        f"{signal}_problem": _PROBLEM_NAMES.take(measured.problem),
        f"{signal}_coverage": pa.array(measured.coverage),
    }


def _nullable(values: Floats) -> list[pa.Array]:
    """Each row as an Arrow array with NaN as null, sharing the memory."""
    valid = np.packbits(~np.isnan(values), axis=1, bitorder="little")
    return [
        pa.Array.from_buffers(pa.float64(), len(row), [pa.py_buffer(bits), pa.py_buffer(row)])
        for bits, row in zip(valid, values, strict=True)
    ]
