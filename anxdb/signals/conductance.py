"""From skin conductance to its level, its phasic part and its responses, all on one 32 Hz grid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from anxdb.signals.kernels import Floats, Samples, kernel
from anxdb.signals.sampling import Span, bridge, butterworth, passband_hz, resample, stuck
from anxdb.signals.stretches import Problem, Stretch, seconds_within

LOWEST_RATE_HZ = 1
RATE_HZ = 32
CUTOFF_HZ = 5
LEVEL_HZ = 0.05
CONTACT_US = 0.01
STUCK_AFTER_S = 40
NEGLIGIBLE_DROPOUT_S = 0.26

# A Gaussian that passes half the power at 1 Hz. Unlike a sharper filter, it cannot ring after a spike.
SMOOTHING_S = 0.1325
RISE_S = (0.5, 5.0)
ONSET_SLOPE_SHARE = 0.1
# White noise rises by this many of its SDs, trough to peak, less than once in several hours.
NOISE_SDS = 8
NOISE_SPAN_S = 61


@dataclass(frozen=True)
class Responses:
    """Skin conductance responses in order of time. Recovery is NaN if another response or a gap cuts it."""

    peak_s: Floats
    amplitude_us: Floats
    rise_s: Floats
    recovery_s: Floats


@dataclass(frozen=True)
class Conductance:
    """An EDA signal taken apart. `raw` is at the device's rate and the rest at `RATE_HZ`, all in uS."""

    raw: Samples
    rate: float
    clean: Floats
    level: Floats
    responses: Responses
    unusable: list[Stretch]


def analyse_eda(
    eda_us: Samples, rate: float, min_amplitude_us: float, excluded: Sequence[Span] = ()
) -> Conductance:
    """Filter the whole signal once, and find its responses outside the unusable stretches."""
    faults = {Problem.NO_CONTACT: (eda_us < CONTACT_US) | stuck(eda_us, rate, STUCK_AFTER_S)}
    raw, unusable = bridge(eda_us, rate, faults, excluded, NEGLIGIBLE_DROPOUT_S)
    clean = resample(raw, rate, RATE_HZ, CUTOFF_HZ)
    if not len(clean):
        return Conductance(raw, rate, clean, clean, Responses(*np.empty((4, 0))), unusable)
    level = butterworth(clean, RATE_HZ, "lowpass", LEVEL_HZ, pad_s=60)

    smooth = gaussian_filter1d(clean, SMOOTHING_S * RATE_HZ)
    floor_us = np.maximum(NOISE_SDS * _noise_us(clean - smooth, rate), min_amplitude_us)
    found = np.empty((4, len(smooth) // 8 + 1))
    peak_s, amplitude_us, rise_s, recovery_s = found[:, : _find_responses(smooth, floor_us, found)]
    recovery_s[seconds_within(unusable, peak_s, peak_s + np.nan_to_num(recovery_s)) > 0] = np.nan
    whole = seconds_within(unusable, peak_s - rise_s, peak_s + 1 / RATE_HZ) == 0
    responses = Responses(peak_s[whole], amplitude_us[whole], rise_s[whole], recovery_s[whole])
    return Conductance(raw, rate, clean, level, responses, unusable)


def _noise_us(removed: Floats, rate: float) -> Floats:
    """For each second, the SD of the noise that smoothing left, judged by what it removed."""
    seconds = np.pad(removed, (0, -len(removed) % RATE_HZ), "reflect").reshape(-1, RATE_HZ)
    power = median_filter(np.vecdot(seconds, seconds) / RATE_HZ, NOISE_SPAN_S, mode="reflect")
    kept = np.exp(-2 * (np.pi * SMOOTHING_S * np.linspace(0, passband_hz(rate, CUTOFF_HZ), 50)) ** 2)
    return np.sqrt(power * np.sum(kept**2) / np.sum((1 - kept) ** 2))  # type: ignore[no-any-return]


@kernel
def _find_responses(smooth: Floats, floor_us: Floats, found: Floats) -> int:
    """Fill `found` with the fields of `Responses`, a column each, and return how many there are."""
    count = trough = 0
    steepest = half_us = 0.0
    recovering = False
    for i in range(1, len(smooth)):
        step = smooth[i] - smooth[i - 1]
        if step > 0:
            steepest = max(steepest, step)
            continue
        # The slow climb of the level before a response is no part of it.
        onset, peak = trough, i - 1
        while onset < peak and smooth[onset + 1] - smooth[onset] < ONSET_SLOPE_SHARE * steepest:
            onset += 1
        amplitude_us, rise_s = smooth[peak] - smooth[onset], (peak - onset) / RATE_HZ
        if onset > 0 and amplitude_us >= floor_us[peak // RATE_HZ] and RISE_S[0] <= rise_s <= RISE_S[1]:
            found[0, count], found[1, count], found[2, count] = peak / RATE_HZ, amplitude_us, rise_s
            found[3, count] = np.nan
            count += 1
            half_us, recovering = smooth[peak] - amplitude_us / 2, True
        if recovering and smooth[i] <= half_us:
            found[3, count - 1] = (i - (smooth[i] - half_us) / step) / RATE_HZ - found[0, count - 1]
            recovering = False
        trough, steepest = i, 0.0
    return count
