"""Checking and cutting the signals that a caller gives a saved model."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from anxdb.errors import AnxdbError
from anxdb.features.inputs import Signals, Trace
from anxdb.signals import beats, conductance
from anxdb.signals.kernels import Floats
from anxdb.signals.sampling import checked_samples, one_row

Span = tuple[float, float]
Rates = float | Mapping[str, float] | None

# The kind of features that each signal gives.
KINDS = {"ecg": "ecg", "rr": "ecg", "eda": "eda"}
_LOWEST_RATE_HZ = {"ecg": beats.LOWEST_RATE_HZ, "eda": conductance.LOWEST_RATE_HZ}
# No heartbeat is so short in ms, and none so long in seconds.
SHORTEST_INTERVAL_MS = 10


def signals_of(given: Mapping[str, ArrayLike | None], rates: Rates) -> Signals:
    """Arrays that begin together, as one recording."""
    traces = [checked_trace(name, values, rates) for name, values in given.items() if values is not None]
    return Signals(max(map(end_s, traces), default=0.0), traces)


def checked_trace(signal: str, values: ArrayLike, rates: Rates) -> Trace:
    if signal == "rr":
        intervals = one_row(values, "The RR intervals")
        if not np.all(np.isfinite(intervals) & (intervals >= SHORTEST_INTERVAL_MS)):
            raise AnxdbError("The RR intervals must be in ms, such as 812, with none missing. Check them.")
        return Trace(signal, intervals)
    rate = rates.get(signal) if isinstance(rates, Mapping) else rates
    if rate is None:
        raise AnxdbError(f"The {signal.upper()}'s sampling rate is unknown. Pass rate, in Hz.")
    return Trace(signal, checked_samples(values, rate, signal.upper(), _LOWEST_RATE_HZ[signal]), rate)


def checked_span(span: Span, window_s: float, duration_s: float = math.inf) -> Span:
    """A baseline's first and last second, which must hold a window and lie within the recording."""
    try:
        from_s, to_s = map(float, span)
    except (TypeError, ValueError):
        raise AnxdbError("A baseline is seconds (from, to), or what the model's baseline() gives.") from None
    if not (from_s >= 0 and window_s <= to_s - from_s < math.inf):
        raise AnxdbError(
            f"A baseline from {from_s:g} to {to_s:g} s does not hold one window of {window_s:g} s. "
            "Give a longer stretch, in seconds from the start of the recording."
        )
    if to_s > duration_s + 1e-3:
        raise AnxdbError(f"The baseline ends at {to_s:g} s, but the recording at {duration_s:g} s. Move it.")
    return from_s, to_s


def end_s(trace: Trace) -> float:
    """When a trace ends, on the clock of its recording."""
    length_s = len(trace.samples) / trace.rate if trace.rate else trace.samples.sum(dtype=float) / 1000
    return trace.start_s + float(length_s)


def beat_times_s(trace: Trace) -> Floats:
    """When each interval of an RR trace begins, and when the last ends."""
    return np.asarray(trace.start_s + np.append(0, trace.samples.cumsum(dtype=float)) / 1000)


def cut(signals: Signals, from_s: float, to_s: float) -> Signals:
    """A stretch as a recording of its own, as an activity is cut for training."""
    traces = []
    for trace in signals.traces:
        if trace.rate is None:
            times_s = beat_times_s(trace)
            first, stop = np.searchsorted(times_s, [from_s, to_s]).clip(max=len(trace.samples))
            start_s = float(times_s[first])
        else:
            first, stop = (
                max(math.ceil((at - trace.start_s) * trace.rate - 1e-6), 0) for at in (from_s, to_s)
            )
            start_s = trace.start_s + first / trace.rate
        traces.append(replace(trace, samples=trace.samples[first:stop], start_s=start_s - from_s))
    return Signals(to_s - from_s, traces)
