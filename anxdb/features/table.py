"""From one activity's raw signals to its table of windows: the path that every caller shares."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from anxdb.arrays import Floats
from anxdb.features.definitions import KINDS, MODALITIES, modality_of
from anxdb.features.inputs import Signals, Trace
from anxdb.features.kind import AnalysedTrace, Modality
from anxdb.features.recipe import FeatureRecipe
from anxdb.features.windows import PROBLEMS, MeasuredWindows, window_starts
from anxdb.signals.stretches import Problem, Stretch

_PROBLEM_NAMES = pa.array([each and each.value for each in PROBLEMS], pa.string())
_NO_SIGNAL = [Stretch(-np.inf, np.inf, Problem.NO_SIGNAL)]


@dataclass(frozen=True)
class WindowTable:
    """An activity's windows, and any warnings about its signals."""

    table: pa.Table
    warnings: list[str]


def window_table(signals: Signals, recipe: FeatureRecipe, starts_s: Floats | None = None) -> WindowTable:
    """`start_s`, the quality columns and every feature, which is null where undefined or unusable.

    The windows are the recipe's, unless their `starts_s` are given, in rising order.
    """
    if starts_s is None:
        starts_s = window_starts(signals.duration_s, recipe.window, recipe.shift)
    return measure_traces(analyse_traces(signals, recipe), starts_s, recipe)


def analyse_traces(signals: Signals, recipe: FeatureRecipe) -> Iterator[tuple[Trace, AnalysedTrace]]:
    """Each trace with its analysis, the most trusted kinds first."""
    for trace in sorted(signals.traces, key=lambda trace: KINDS[trace.signal].rank):
        yield trace, KINDS[trace.signal].analyse(trace, signals.duration_s, recipe)


def measure_traces(
    traces: Iterable[tuple[Trace, AnalysedTrace]], starts_s: Floats, recipe: FeatureRecipe
) -> WindowTable:
    """The table of analysed traces. Of several of one modality, a window comes from the first usable one."""
    best: dict[str, MeasuredWindows] = {}
    warnings = []
    for trace, analysed in traces:
        measured, modality = analysed.measure(starts_s), modality_of(trace.signal)
        warnings += [analysed.warning] if analysed.warning else []
        if best.setdefault(modality, measured) is not measured:
            best[modality].improve(measured)

    quality: dict[str, pa.Array] = {}
    features: dict[str, pa.Array] = {}
    for name, each in MODALITIES.items():
        measured = best.get(name) or MeasuredWindows.judged(
            starts_s, recipe.window, _NO_SIGNAL, len(each.features)
        )
        quality |= _quality(each, measured)
        features |= dict(zip(each.feature_names, map(_nullable, measured.values), strict=True))
    return WindowTable(pa.table({"start_s": pa.array(starts_s), **quality, **features}), warnings)


def _quality(modality: Modality, measured: MeasuredWindows) -> dict[str, pa.Array]:
    unknown = np.full(len(measured.coverage), np.nan)
    numbers = [
        measured.coverage,
        *(measured.more_quality.get(name, unknown) for name in modality.more_quality),
    ]
    arrays = [pa.array(measured.usable), _PROBLEM_NAMES.take(measured.problem), *map(_nullable, numbers)]
    return {column.name: array for column, array in zip(modality.quality_columns, arrays, strict=True)}


def _nullable(values: Floats) -> pa.Array:
    return pa.array(values, from_pandas=True)
