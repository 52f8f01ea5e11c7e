"""Resampling any device's signal to a common rate, so that later steps do not depend on the device."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.signal import butter, sosfilt, sosfilt_zi

from anxdb.arrays import Bools, Floats, Ints, Samples
from anxdb.errors import AnxdbError
from anxdb.signals.kernels import vector_kernel
from anxdb.signals.stretches import Problem, Stretch, runs, stretches_of
from anxdb.spans import Span

HIGHEST_RATE_HZ = 100_000
# The filter reaches this many periods of its cutoff each way, and is tabulated this often a second.
FILTER_PERIODS = 3
FILTER_STEPS_HZ = 32_768
INPUTS_A_CHUNK = 1 << 15


def checked_samples(values: ArrayLike, rate: float, name: str, lowest_rate_hz: float) -> Samples:
    """A caller's signal as one row of floats, without a copy if it is that already."""
    if not lowest_rate_hz <= rate <= HIGHEST_RATE_HZ:
        raise AnxdbError(
            f"The {name}'s sampling rate is {rate} Hz, but must be from {lowest_rate_hz:g} to "
            f"{HIGHEST_RATE_HZ:,} Hz. Give the number of samples a second."
        )
    return one_row(values, f"The {name}")


def one_row(values: ArrayLike, subject: str) -> Samples:
    """Numbers as a one-dimensional array of floats. A single column will do."""
    try:
        array = np.asarray(values)
        array = array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise AnxdbError(f"{subject} must be numbers ({error}).") from None
    if sum(size > 1 for size in array.shape) > 1:
        raise AnxdbError(f"{subject} must be one channel, but the shape is {array.shape}. Pass one column.")
    return array.reshape(-1)


def bridge(
    samples: Samples,
    rate: float,
    faults: dict[Problem, Bools],
    excluded: Sequence[Span],
    negligible_s: float,
) -> tuple[Samples, list[Stretch]]:
    """Draw a straight line through faulty, missing and excluded samples, so that filters do not ring there.

    Also returns those stretches, other than dropouts no longer than `negligible_s`.
    """
    stretches = [Stretch(from_s, to_s, Problem.EXCLUDED) for from_s, to_s in excluded]
    unknown = np.zeros(len(samples), bool)
    for problem, mask in (faults | {Problem.MISSING: ~np.isfinite(samples)}).items():
        if mask.any():
            spans = runs(mask)
            stretches += stretches_of(spans[spans[:, 1] - spans[:, 0] > negligible_s * rate], rate, problem)
            unknown |= mask
    for span in excluded:
        first, stop = (np.multiply(span, rate).clip(0, len(samples)) + 0.5).astype(int)
        unknown[first:stop] = True
    if unknown.all():
        return np.zeros_like(samples), stretches
    if unknown.any():
        ends = (runs(unknown) - np.array([1, 0])).ravel()
        ends = ends[(ends >= 0) & (ends < len(samples))]
        samples = samples.copy()
        samples[unknown] = np.interp(np.flatnonzero(unknown), ends, samples[ends])
    return samples, stretches


def stuck(samples: Samples, rate: float, longer_than_s: float) -> Bools:
    """Where the signal is flat for at least that long."""
    mask = np.zeros(len(samples), bool)
    same = samples[1:] == samples[:-1]
    # Any such run fills a block half its length. Looking for one spares listing a coarse signal's many runs.
    block = max(int(longer_than_s * rate / 2), 1)
    if same[: len(same) // block * block].reshape(-1, block).all(axis=1).any():
        spans = runs(same)
        for first, last in spans[spans[:, 1] - spans[:, 0] > longer_than_s * rate]:
            mask[first : last + 1] = True
    return mask


def passband_hz(rate: float, cutoff_hz: float) -> float:
    """The cutoff, or as much of it as the rate allows."""
    return min(cutoff_hz, 0.42 * rate)


def resample(samples: Samples, rate: float, new_rate: float, cutoff_hz: float) -> Floats:
    """Low-pass with no delay, and sample at `new_rate` from the same first instant. The ends are mirrored.

    Unlike SciPy's polyphase resampler, this takes any ratio of rates, such as a Shimmer's 504.12 Hz.
    """
    taps = _filter_table(rate, passband_hz(rate, cutoff_hz))
    phases, reach = len(taps), taps.shape[1] // 2
    out = np.empty(math.ceil(len(samples) * new_rate / rate - 1e-9))
    size = math.ceil(INPUTS_A_CHUNK * new_rate / rate)
    for start in range(0, len(out), size):
        part = out[start : start + size]
        steps = np.rint(np.arange(start, start + len(part)) * (phases * rate / new_rate)).astype(np.int64)
        places = steps // phases
        first, stop = places[0] - reach, places[-1] + reach + 1
        chunk = samples[max(first, 0) : stop].astype(np.float64)
        if len(chunk) < stop - first:
            chunk = np.pad(chunk, (max(-first, 0), max(stop - len(samples), 0)), "reflect")
        _convolve(chunk, places - places[0], taps, steps - places * phases, part)
    return out


@lru_cache(maxsize=16)
def _filter_table(rate: float, cutoff_hz: float) -> Floats:
    """A Blackman-windowed sinc, with a row for each place that an output can take between two inputs."""
    phases, reach = math.ceil(FILTER_STEPS_HZ / rate), math.ceil(FILTER_PERIODS * rate / cutoff_hz)
    periods = (np.arange(-reach, reach + 1) - np.arange(phases)[:, None] / phases) * cutoff_hz / rate
    angle = np.pi * (periods / FILTER_PERIODS).clip(-1, 1)
    taps: Floats = np.sinc(2 * periods) * (0.42 + 0.5 * np.cos(angle) + 0.08 * np.cos(2 * angle))
    taps /= taps.sum(axis=1, keepdims=True)
    return taps


@vector_kernel
def _convolve(samples: Floats, places: Ints, taps: Floats, phases: Ints, out: Floats) -> None:
    for i in range(len(out)):
        near, row = samples[places[i] :], taps[phases[i]]
        total = 0.0
        for j in range(len(row)):
            total += near[j] * row[j]
        out[i] = total


def butterworth(
    x: Floats, rate: float, kind: Literal["lowpass", "highpass", "bandpass"], hz: float | Span, pad_s: float
) -> Floats:
    """An order-2 Butterworth filter, run forwards and backwards over `x` with mirrored ends."""
    sections, rest = _design(rate, kind, hz)
    pad = round(pad_s * rate)
    x = np.pad(x, pad, "reflect")
    for _ in range(2):
        x = sosfilt(sections, x, zi=rest * x[0])[0][::-1]
    return x[pad:-pad]


@lru_cache
def _design(rate: float, kind: str, hz: float | Span) -> tuple[Floats, Floats]:
    """Kept, since working out a filter and its resting state takes longer than running it on an activity."""
    sections = butter(2, hz, kind, fs=rate, output="sos")
    return sections, sosfilt_zi(sections)
