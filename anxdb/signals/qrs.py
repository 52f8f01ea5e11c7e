"""Telling QRS complexes from everything else in an ECG, by the rules of Hamilton (2002).

His detector runs in real time, and so learns its levels from the past. This one has the whole signal, and
takes them from both sides, so that it needs no warm-up and an artefact cannot lock it out. It also departs
from him in comparing shapes: to drop an artefact between two beats, and to find no beats in noise.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, median_filter, uniform_filter1d
from scipy.signal import find_peaks

from anxdb.signals.kernels import Bools, Floats, Ints
from anxdb.signals.sampling import butterworth

RATE_HZ = 250

# Hamilton's settings.
QRS_BAND_HZ = (8, 16)
ENVELOPE_S = 0.08
REFRACTORY_S = 0.2
T_WAVE_S = 0.36
THRESHOLD = 0.3125
SEARCH_BACK_INTERVALS = 1.5
NEIGHBOURS = 9

BASELINE_HZ = 1
APEX_SMOOTHING_S = 0.008
APEX_REACH_S = 0.08
SHAPE_REACH_S = 0.12
# The envelope's peaks over its lower quartile: about 2 in Gaussian noise of any colour, and 1 in hum.
CLEAR_CONTRAST = 3.3
LEAST_CONTRAST = 1.8
# Likeness is 1 for two beats of one shape and size.
ALIKE = 0.85
TWINS = 0.95


@dataclass(frozen=True)
class Complexes:
    """Each complex's apex, in seconds, and whether it stands among others that are clear of the noise."""

    apex_s: Floats
    trusted: Bools


def find_complexes(ecg: Floats) -> Complexes:
    """The QRS complexes of an ECG that is sampled at `RATE_HZ` and has no gaps."""
    envelope = _envelope(ecg)
    # Anything smaller is the rounding of a flat line.
    least = 1e-7 * max(ecg.max(), -ecg.min())
    peaks = find_peaks(np.pad(envelope, 1), height=least or np.inf, distance=_samples(REFRACTORY_S))[0] - 1
    if not len(peaks):
        return Complexes(np.empty(0), np.empty(0, bool))
    height = envelope[peaks]
    contrast = height / (np.sort(_around(envelope, peaks, 1.0, step=8))[:, 15] + least)

    wave = butterworth(ecg, RATE_HZ, "highpass", BASELINE_HZ, pad_s=1)
    wave = gaussian_filter1d(wave, APEX_SMOOTHING_S * RATE_HZ)
    near = _around(wave, peaks, APEX_REACH_S)
    possible = ~_slow_waves(peaks, np.abs(np.diff(near, 2)).max(axis=1))

    threshold = _thresholds(peaks, height, possible)
    chosen = possible & (height > threshold)
    if not chosen.any():
        return Complexes(np.empty(0), np.empty(0, bool))
    apex = peaks + _apex_offsets(near, chosen)
    shapes = _around(wave, np.rint(apex).astype(np.int64).clip(0, len(wave) - 1), SHAPE_REACH_S, step=2)
    likeness = _likeness(shapes, chosen)

    _search_back(apex, chosen, np.where(possible, height / threshold, 0), likeness)
    _drop_intruders(apex, chosen, likeness)
    clear = (contrast > CLEAR_CONTRAST) | ((contrast > LEAST_CONTRAST) & (likeness > TWINS))
    trusted = median_filter(clear[chosen].astype(float), 2 * NEIGHBOURS + 1, mode="reflect") > 0
    return Complexes(apex[chosen] / RATE_HZ, trusted)


def _samples(seconds: float) -> int:
    return round(seconds * RATE_HZ)


def _around(signal: Floats, places: Ints, reach_s: float, step: int = 1) -> Floats:
    """A row of samples about each place."""
    reach = _samples(reach_s)
    return sliding_window_view(np.pad(signal, reach, "reflect"), 2 * reach + 1)[places, ::step]


def _envelope(ecg: Floats) -> Floats:
    slope = np.gradient(butterworth(ecg, RATE_HZ, "bandpass", QRS_BAND_HZ, pad_s=0.5))
    envelope: Floats = uniform_filter1d(np.abs(slope, out=slope), _samples(ENVELOPE_S) + 1)
    return envelope


def _slow_waves(peaks: Ints, sharpness: Floats) -> Bools:
    """T and P waves: close to a peak that is twice as sharp. Unlike slope, this sees through a tall T."""
    close = np.diff(peaks) < _samples(T_WAVE_S)
    slow = np.zeros(len(peaks), bool)
    slow[1:] = close & (sharpness[1:] < sharpness[:-1] / 2)
    slow[:-1] |= close & (sharpness[:-1] < sharpness[1:] / 2)
    return slow


def _local(values: Floats, places: Floats | Ints, everywhere: Floats | Ints) -> Floats:
    """The median of the nearest few `values`, carried over to other places."""
    return np.interp(everywhere, places, median_filter(values, NEIGHBOURS, mode="reflect"))


def _thresholds(peaks: Ints, height: Floats, possible: Bools) -> Floats:
    """Part of the way from the level of the noise peaks to that of the QRS peaks, each refining the other."""
    tallest = maximum_filter1d(height * possible, 7)
    threshold: Floats = THRESHOLD * median_filter(tallest, 4 * NEIGHBOURS + 1, mode="reflect")
    for _ in range(2):
        qrs = possible & (height > threshold)
        if not qrs.any():
            break
        level = _local(height[qrs], peaks[qrs], peaks)
        noise = _local(height[~qrs], peaks[~qrs], peaks) if not qrs.all() else 0
        noise = np.minimum(noise, THRESHOLD * level)
        threshold = noise + THRESHOLD * (level - noise)
    return threshold


def _apex_offsets(near: Floats, chosen: Bools) -> Floats:
    """Samples from each row's centre to its apex, on the side to which most complexes point."""
    near = near - near.mean(axis=1, keepdims=True)
    up, down = near.max(axis=1), -near.min(axis=1)
    if np.median((up - down)[chosen]) < 0:
        near, up, down = -near, down, up
    # An ectopic beat may have no apex on that side at all.
    top = near.argmax(axis=1)
    near[((top == 0) | (top == near.shape[1] - 1)) & (down > up)] *= -1
    top = near[:, 1:-1].argmax(axis=1) + 1
    before, at, after = np.take_along_axis(near, top[:, None] + [-1, 0, 1], axis=1).T
    bend = np.minimum(before - 2 * at + after, -np.finfo(float).tiny)
    shift = np.clip((before - after) / 2, bend / 2, -bend / 2) / bend
    return top - near.shape[1] // 2 + shift  # type: ignore[no-any-return]


def _likeness(shapes: Floats, chosen: Bools) -> Floats:
    """How well each shape matches the second most like it of the chosen ones nearby."""
    shapes = shapes - shapes.mean(axis=1, keepdims=True)
    energy = np.vecdot(shapes, shapes) + np.finfo(float).tiny
    beats, rank = np.flatnonzero(chosen), chosen.cumsum()
    best, second = np.zeros((2, len(shapes)))
    for step in range(-NEIGHBOURS, NEIGHBOURS):
        other = beats.take(rank + step, mode="clip")
        match = 2 * np.vecdot(shapes, shapes[other]) / (energy + energy[other])
        match[(other == np.arange(len(shapes))) | (rank + step < 0) | (rank + step >= len(beats))] = 0
        best, second = np.maximum(best, match), np.maximum(second, np.minimum(best, match))
    return second  # type: ignore[no-any-return]


def _search_back(apex: Floats, chosen: Bools, strength: Floats, likeness: Floats) -> None:
    """In an interval too long for the rhythm, accept the strongest peak over half the threshold."""
    beats = np.flatnonzero(chosen)
    intervals = np.diff(apex[beats])
    longest = SEARCH_BACK_INTERVALS * median_filter(intervals, 2 * NEIGHBOURS + 1, mode="reflect")
    pending = [(beats[i], beats[i + 1], longest[i]) for i in np.flatnonzero(intervals > longest)]
    while pending:
        before, after, limit = pending.pop()
        times = apex[before:after]
        room = min(_samples(T_WAVE_S), limit / 3)
        free = (times - apex[before] > room) & (apex[after] - times > _samples(REFRACTORY_S))
        scores = strength[before:after] * free
        if apex[after] - apex[before] > limit and scores.max() > 0.5:
            found = before + scores.argmax()
            chosen[found] = True
            pending += [(before, found, limit), (found, after, limit)]


def _drop_intruders(apex: Floats, chosen: Bools, likeness: Floats) -> None:
    """Drop peaks that are like no beat nearby, and whose neighbours are one usual interval apart."""
    while True:
        beats = np.flatnonzero(chosen)
        familiar = likeness[beats] > ALIKE
        steady = familiar[1:] & familiar[:-1]
        if not steady.any():
            return
        times = apex[beats]
        usual = _local(np.diff(times)[steady], times[1:][steady], times[1:-1])
        spare = (times[2:] - times[:-2] < 1.3 * usual) & ~familiar[1:-1]
        oddness = np.pad(np.where(spare, 2 - likeness[beats[1:-1]], 0), 2)
        worst = (oddness[1:-1] > oddness[:-2]) & (oddness[1:-1] >= oddness[2:])
        if not worst.any():
            return
        chosen[beats[worst]] = False
