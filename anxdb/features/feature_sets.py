"""The five feature sets of Table 3 of Sahu, Gupta and Lone (2025)."""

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
