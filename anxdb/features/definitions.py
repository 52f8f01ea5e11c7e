"""The feature dictionary: every column's name, unit, meaning and caveat, in the order that they are stored.

The module imports nothing heavy, so that any command can read it.
"""

from collections.abc import Iterable
from dataclasses import dataclass

QUALITY_COLUMNS = (
    "ecg_usable",
    "ecg_problem",
    "ecg_coverage",
    "corrected_share",
    "eda_usable",
    "eda_problem",
    "eda_coverage",
)

# Table 3 of Sahu, Gupta and Lone (2025).
FEATURE_SETS: dict[str, tuple[str, ...]] = {
    "F1": ("MeanNN", "SDNN", "MadNN", "MinNN", "TINN"),
    "F2": ("LF", "HF", "VHF", "LFHF"),
    "F3": (
        *("SD1", "CSI_Modified", "PIP", "PAS", "GI", "PI", "C1d", "C2d"),
        *(f"MFDFA_alpha1_{each}" for each in ("Width", "Peak", "Mean", "Max", "Fluctuation")),
        *("ApEn", "SampEn", "ShanEn", "MSEn", "CMSEn", "HFD", "KFD", "LZC"),
    ),
    "F4": ("RecurrenceRate", "DiagRec", "Determinism", "L", "W", "WMax"),
    "F5": (
        *("scr_duration_mean", "scr_amplitude_mean", "scr_rise_time_mean"),
        *("phasic_d1_mean", "phasic_d2_mean", "wavelet_4hz_mean"),
        *("scr_duration_max", "scr_amplitude_max", "scr_rise_time_max", "scr_recovery_time_max"),
        *("scr_duration_min", "scr_amplitude_min"),
        *("phasic_median", "wavelet_4hz_median", "wavelet_4hz_sd", "phasic_slope"),
    ),
}


@dataclass(frozen=True)
class Feature:
    """One column. `signal` is "ecg" (which RR intervals also supply) or "eda". A ratio has no `unit`."""

    name: str
    signal: str
    family: str
    feature_set: str | None
    unit: str | None
    meaning: str
    caveat: str | None


def _family(signal: str, family: str, rows: Iterable[tuple[str, ...]]) -> list[Feature]:
    """Features from rows of name, unit, meaning and perhaps a caveat."""
    set_of = {name: key for key, names in FEATURE_SETS.items() for name in names}
    return [
        Feature(name, signal, family, set_of.get(name), unit or None, meaning, " ".join(caveat) or None)
        for name, unit, meaning, *caveat in rows
    ]


_ONE_BEAT = "One missed beat multiplies it several times, unless beats are corrected."
_TIME = [
    ("MeanNN", "ms", "Mean RR interval"),
    ("SDNN", "ms", "SD of the RR intervals"),
    *(
        (f"{name}{minutes}", "ms", f"{meaning} of {minutes}-minute segments", f"Needs {2.5 * minutes:g} min.")
        for minutes in (1, 2, 5)
        for name, meaning in [("SDANN", "SD of the mean intervals"), ("SDNNI", "Mean of the SDs")]
    ),
    ("RMSSD", "ms", "Root mean square of successive differences", _ONE_BEAT),
    ("SDSD", "ms", "SD of successive differences", _ONE_BEAT),
    ("CVNN", "", "SDNN over MeanNN"),
    ("CVSD", "", "RMSSD over MeanNN"),
    ("MedianNN", "ms", "Median RR interval"),
    ("MadNN", "ms", "Median absolute deviation of the intervals, times 1.4826"),
    ("MCVNN", "", "MadNN over MedianNN"),
    ("IQRNN", "ms", "Interquartile range of the intervals"),
    ("SDRMSSD", "", "SDNN over RMSSD"),
    ("Prc20NN", "ms", "20th percentile of the intervals"),
    ("Prc80NN", "ms", "80th percentile of the intervals"),
    ("pNN50", "%", "Successive differences over 50 ms, as a share of the intervals"),
    ("pNN20", "%", "Successive differences over 20 ms, as a share of the intervals"),
    ("MinNN", "ms", "Shortest interval"),
    ("MaxNN", "ms", "Longest interval"),
    ("HTI", "", "Number of intervals over the tallest 7.8125 ms bin of their histogram"),
    ("TINN", "ms", "Base of a triangle fitted to that histogram", "Its left foot is fixed; 0 if none fits."),
]

_RELATIVE = "Relative to the spectrum's peak, so blind to how much power there is; see the _ms2 columns."
_FREQUENCY = [
    ("ULF", "Hz", "Area of the normalised spectrum under 0.0033 Hz", "Needs over 20 minutes."),
    ("VLF", "Hz", "Area of the normalised spectrum, 0.0033-0.04 Hz", "Needs about 2 minutes.", _RELATIVE),
    (
        *("LF", "Hz", "Area of the normalised spectrum, 0.04-0.15 Hz", _RELATIVE),
        "In 60 s it starts near 0.068 Hz, and one beat moved by 1 ms can change it by a third.",
    ),
    ("HF", "Hz", "Area of the normalised spectrum, 0.15-0.4 Hz", _RELATIVE),
    ("VHF", "Hz", "Area of the normalised spectrum, 0.4-0.5 Hz", _RELATIVE),
    ("TP", "Hz", "Sum of the five areas above", _RELATIVE),
    ("LFHF", "", "LF over HF", "Shares LF's narrowed band."),
    ("LFn", "", "LF over TP"),
    ("HFn", "", "HF over TP"),
    ("LnHF", "", "Natural logarithm of HF", _RELATIVE),
    ("LF_ms2", "ms^2", "Power of the intervals, 0.04-0.15 Hz", "Undefined under 50 s."),
    ("HF_ms2", "ms^2", "Power of the intervals, 0.15-0.4 Hz"),
    ("VHF_ms2", "ms^2", "Power of the intervals, 0.4-0.5 Hz"),
]

_POINCARE = [
    ("SD1", "ms", "Spread of the Poincare plot across the identity line", _ONE_BEAT),
    ("SD2", "ms", "Spread of the Poincare plot along the identity line"),
    ("SD1SD2", "", "SD1 over SD2"),
    ("S", "ms^2", "Area of the ellipse with semi-axes SD1 and SD2"),
    ("CSI", "", "Cardiac sympathetic index: SD2 over SD1"),
    ("CVI", "", "Cardiac vagal index: log10 of 16 SD1 SD2"),
    ("CSI_Modified", "ms", "4 SD2^2 over SD1"),
]

_FRAGMENTATION = [
    ("PIP", "", "Share of intervals at which the differences change sign"),
    ("IALS", "", "Inverse of the mean length of runs that lengthen or shorten the interval"),
    ("PSS", "", "Share of the changes that lie in such runs shorter than three"),
    ("PAS", "", "Share of the runs of alternation that are at least four long"),
]


def _both_ways(name: str, unit: str, meaning: str) -> list[tuple[str, ...]]:
    return [(f"{name}{way[0]}", unit, f"{meaning} from {way}") for way in ("decelerations", "accelerations")]


_ASYMMETRY = [
    ("GI", "%", "Guzik's index: decelerations' share of the distance from the identity line"),
    ("SI", "%", "Slope index: decelerations' share of the angle from the identity line"),
    ("AI", "%", "Area index: decelerations' share of the sectors swept from the identity line"),
    ("PI", "%", "Porta's index: accelerations' share of the changes"),
    *_both_ways("C1", "", "Share of the short-term variance"),
    *_both_ways("SD1", "ms", "Short-term spread"),
    *_both_ways("C2", "", "Share of the long-term variance"),
    *_both_ways("SD2", "ms", "Long-term spread"),
    *_both_ways("C", "", "Share of the total variance"),
    *_both_ways("SDNN", "ms", "Total spread"),
]

_SINGULARITY_SPECTRUM = {
    "Width": "Range of the singularity exponents",
    "Peak": "Singularity exponent with the largest dimension",
    "Mean": "Mid-range of the singularity exponents",
    "Max": "Dimension at the largest singularity exponent",
    "Delta": "Dimension at the largest singularity exponent less that at the smallest",
    "Asymmetry": "Smallest singularity exponent less Peak, over Width",
    "Fluctuation": "Power of the second difference of the Hurst exponents h(q)",
    "Increment": "Sum of the squared first differences of h(q)",
}


def _fluctuation(alpha: str, boxes: str, caveat: str) -> list[tuple[str, ...]]:
    return [
        (f"DFA_{alpha}", "", f"Detrended fluctuation exponent, in boxes of {boxes}", caveat),
        *(
            (f"MFDFA_{alpha}_{name}", "", f"{meaning}, in boxes of {boxes}", caveat)
            for name, meaning in _SINGULARITY_SPECTRUM.items()
        ),
    ]


_SCALES = "The number of scales grows with heart rate. Needs 24 intervals."
_ENTROPY = [
    ("ApEn", "nats", "Approximate entropy, with m = 2 and r = 0.2 SDNN", "Rises with the number of beats."),
    ("SampEn", "nats", "Sample entropy, with the same settings", "Undefined if no three intervals recur."),
    (
        *("ShanEn", "bits", "Shannon entropy of the exact intervals"),
        "Depends on the timing grid: 1 ms for any ECG, but the device's own for RR files.",
    ),
    ("FuzzyEn", "nats", "Sample entropy of centred templates, matched by exp(-distance / r)"),
    ("MSEn", "nats", "Multiscale entropy: sample entropy of block means, over scales", _SCALES),
    ("CMSEn", "nats", "Composite multiscale entropy: of every s-th interval, over scales s", _SCALES),
    ("RCMSEn", "nats", "Refined CMSEn: matches are pooled before the logarithm", _SCALES),
]

_COMPLEXITY = [
    ("CorrDim", "", "Correlation dimension in two dimensions", "NeuroKit's CD, which SQL takes for Cd."),
    ("HFD", "", "Higuchi's fractal dimension, over lags 1-10"),
    ("KFD", "", "Katz's fractal dimension"),
    ("LZC", "", "Lempel-Ziv complexity of being above or below the mean interval"),
    *(
        (f"Symbolic_EqualProb4_{name}", "", f"Share of three-interval words whose quartile {meaning}")
        for name, meaning in [
            ("0V", "does not change"),
            ("1V", "changes once"),
            ("2LV", "changes twice the same way"),
            ("2UV", "changes and turns back"),
        ]
    ),
]

_RECURRENCE = [
    ("RecurrenceRate", "", "Share of pairs of seven-interval states that are close"),
    (
        *("DiagRec", "", "Log-log slope of that share against the lag"),
        "Often undefined, and more often when the heart is slow: dropping such rows selects on arousal.",
    ),
    ("Determinism", "", "Share of recurrent points on diagonal lines"),
    ("DeteRec", "", "Determinism over RecurrenceRate"),
    ("L", "beats", "Mean length of the diagonal lines", "0 if there is none."),
    ("Divergence", "1/beats", "Inverse of the longest diagonal line"),
    ("LEn", "nats", "Entropy of the diagonal lines' lengths"),
    ("Laminarity", "", "Share of recurrent points on vertical lines"),
    ("LamiDet", "", "Laminarity over Determinism", "Always undefined, as in NeuroKit; divide the two."),
    ("TrappingTime", "beats", "Mean length of the vertical lines", "0 if there is none."),
    ("VMax", "beats", "Longest vertical line", "0 if there is none."),
    ("VEn", "nats", "Entropy of the vertical lines' lengths"),
    ("W", "beats", "Mean length of the non-recurrent runs"),
    ("WMax", "beats", "Longest non-recurrent run", "Nearly the number of beats, so heart rate again."),
    ("WEn", "nats", "Entropy of the non-recurrent runs' lengths"),
]

_SUMMARIES = {"mean": "Mean", "sd": "SD", "min": "Minimum", "max": "Maximum"}


def _summaries(name: str, unit: str, of: str, *caveat: str) -> list[tuple[str, ...]]:
    return [(f"{name}_{key}", unit, f"{summary} of {of}", *caveat) for key, summary in _SUMMARIES.items()]


_NO_RESPONSE = "Undefined with no response."
_NO_RECOVERY = "Only responses that recover by half within 10 s, and before the next one."
_RESPONSES = [
    ("scr_count", "", "Number of skin conductance responses that peak in the window"),
    *_summaries("scr_amplitude", "uS", "the responses' trough-to-peak amplitude", "0 with no response."),
    *_summaries("scr_rise_time", "s", "the responses' rise time", _NO_RESPONSE),
    *_summaries("scr_recovery_time", "s", "the responses' half-recovery time", _NO_RECOVERY),
    *_summaries("scr_duration", "s", "the responses' rise plus half-recovery time", _NO_RECOVERY),
]

_PERSONAL = "Differs far more between people and electrodes than between states."
_LEVEL = [
    *_summaries("eda_raw", "uS", "the conductance as recorded", _PERSONAL),
    *_summaries("eda_clean", "uS", "the low-passed conductance", _PERSONAL),
    *_summaries("scl", "uS", "the skin conductance level (under 0.05 Hz)", _PERSONAL),
]

_PHASIC = [
    ("phasic_median", "uS", "Median of the phasic part (over 0.05 Hz)"),
    ("phasic_range", "uS", "Range of the phasic part"),
    ("phasic_slope", "uS/s", "Least-squares slope of the phasic part"),
    ("phasic_d1_mean", "uS/s", "Mean of its first derivative", "Set by the window's two ends."),
    ("phasic_d1_sd", "uS/s", "SD of its first derivative"),
    ("phasic_d2_mean", "uS/s^2", "Mean of its second derivative", "Set by the window's two ends."),
    ("phasic_d2_sd", "uS/s^2", "SD of its second derivative"),
    ("phasic_area", "uS s", "Area between the phasic part and zero, on either side"),
]

_WAVELET = [
    (
        *(f"wavelet_{hz}hz_{key}", "uS", f"{summary} of the phasic part's absolute Haar details at {hz} Hz"),
        *(["A 4 Hz wristband records little of this band."] if hz == 4 else []),
    )
    for hz in (4, 2, 1)
    for key, summary in {"mean": "Mean", "median": "Median", "sd": "SD"}.items()
]

FEATURES: tuple[Feature, ...] = (
    *_family("ecg", "time", _TIME),
    *_family("ecg", "frequency", _FREQUENCY),
    *_family("ecg", "poincare", _POINCARE),
    *_family("ecg", "fragmentation", _FRAGMENTATION),
    *_family("ecg", "asymmetry", _ASYMMETRY),
    *_family("ecg", "fluctuation", _fluctuation("alpha1", "4-11 beats", "Needs 12 intervals.")),
    *_family("ecg", "fluctuation", _fluctuation("alpha2", "12 beats or more", "Needs 129 intervals.")),
    *_family("ecg", "entropy", _ENTROPY),
    *_family("ecg", "complexity", _COMPLEXITY),
    *_family("ecg", "recurrence", _RECURRENCE),
    *_family("eda", "responses", _RESPONSES),
    *_family("eda", "level", _LEVEL),
    *_family("eda", "phasic", _PHASIC),
    *_family("eda", "wavelet", _WAVELET),
)
FEATURES_BY_NAME = {each.name: each for each in FEATURES}
# Raise a family's version when any of its features comes to mean something else: saved models that read it
# then stop loading. A change to how signals are cleaned leaves the meanings, and these, as they are.
FAMILY_VERSIONS = dict.fromkeys((each.family for each in FEATURES), 1)
FEATURE_NAMES = tuple(FEATURES_BY_NAME)
HRV_NAMES = tuple(each.name for each in FEATURES if each.signal == "ecg")
EDA_NAMES = tuple(each.name for each in FEATURES if each.signal == "eda")
