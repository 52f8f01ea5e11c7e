"""From raw 1024 Hz signals to every feature, beside a NeuroKit loop. The signals are simulated."""

import tracemalloc
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import neurokit2 as nk
import numpy as np
from threadpoolctl import threadpool_limits

import anxdb
from anxdb import simulate
from anxdb.features.inputs import Signals, Trace
from anxdb.features.recipe import FeatureRecipe
from anxdb.features.reference import neurokit_hrv
from anxdb.features.table import window_table
from anxdb.simulation.signals import Body, simulate_beats, simulate_ecg, simulate_eda
from benchmarks.harness import ANXDB, Row, median_seconds, run_command

RATE = 1024
ACTIVITY_S = 360
PEER_WINDOWS = 21


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    ecg, eda = _record(ACTIVITY_S)
    with threadpool_limits(1):
        yield from _against_neurokit(ecg, eda)
        for hours in (1, 24) if full else (1, 4):
            yield _long_recording(ecg, eda, hours)
    yield from _through_the_command_line(scratch / "study", 111 if full else 12)


def _record(seconds: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    body, arousal = Body.draw(rng), np.ones(seconds)
    ecg = simulate_ecg(body, simulate_beats(body, arousal, rng), seconds, RATE, rng)
    return ecg, simulate_eda(body, arousal, RATE, rng)


def _public_functions(ecg: np.ndarray, eda: np.ndarray, shift: float) -> int:
    anxdb.hrv_features(anxdb.find_beats(ecg, RATE), shift=shift)
    return len(anxdb.eda_features(eda, RATE, shift=shift))


def _against_neurokit(ecg: np.ndarray, eda: np.ndarray) -> Iterator[Row]:
    """NeuroKit, too, finds the beats and cleans the EDA only once. Its loop is timed on 21 windows."""

    def prepare() -> tuple[np.ndarray, np.ndarray]:
        peaks = nk.ecg_findpeaks(nk.ecg_clean(ecg, RATE), RATE)["ECG_R_Peaks"]
        return np.rint(peaks * 1000 / RATE).astype(int), nk.eda_clean(eda.astype(float), RATE)

    def loop() -> None:
        for start in range(0, 15 * PEER_WINDOWS, 15):
            neurokit_hrv(beats_ms[(beats_ms >= 1000 * start) & (beats_ms < 1000 * (start + 60))])
            parts = nk.eda_phasic(clean[start * RATE : (start + 60) * RATE], RATE)
            nk.eda_peaks(parts["EDA_Phasic"].to_numpy(), RATE)

    with warnings.catch_warnings(action="ignore"):
        beats_ms, clean = prepare()
        once_s, window_s = median_seconds(prepare), median_seconds(loop, 3) / PEER_WINDOWS
    for shift in (0.25, 15):
        windows = _public_functions(ecg, eda, shift)
        seconds = median_seconds(partial(_public_functions, ecg, eda, shift), 9)
        yield Row(
            f"All features of a 6-minute activity, {shift:g} s shift, one core",
            seconds,
            "NeuroKit",
            once_s + windows * window_s,
            f"{windows:,} windows; {1e6 * seconds / windows:,.0f} us each against {1e3 * window_s:.0f} ms",
        )


def _long_recording(ecg: np.ndarray, eda: np.ndarray, hours: int) -> Row:
    repeats = hours * 3600 // ACTIVITY_S
    traces = [Trace(name, np.tile(samples, repeats), RATE) for name, samples in [("ecg", ecg), ("eda", eda)]]
    work = partial(window_table, Signals(3600 * hours, traces), FeatureRecipe())
    tracemalloc.start()
    work()
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    seconds = median_seconds(work, 1)
    note = f"{seconds / hours:.2f} s an hour; {peak_mb:,.0f} MB beyond the signals"
    return Row(f"All features of a {hours}-hour recording, 15 s shift", seconds, note=note)


def _through_the_command_line(root: Path, people: int) -> Iterator[Row]:
    study = simulate(root, participants=people, outside_participants=0)
    for recipe, relation in [("default", "features"), ("dense", "features_dense")]:
        usage = run_command(*ANXDB, "-C", root, "extract", recipe)
        windows = study.rows(f"select count(*) as n from {relation}")[0]["n"]
        note = f"{windows:,} windows; {usage.peak_mb:,.0f} MB for all workers"
        yield Row(f"`anxdb extract {recipe}`, {people} people", usage.seconds, note=note)
    yield Row("`anxdb extract` with nothing to do", run_command(*ANXDB, "-C", root, "extract").seconds)
