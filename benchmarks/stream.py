"""A streamed update at 1024 Hz against NeuroKit's features of one window, and memory over eight hours."""

import statistics
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import neurokit2 as nk
import numpy as np
import psutil

import anxdb
from anxdb import simulate
from anxdb.features.reference import neurokit_hrv
from anxdb.parallel import Workers
from anxdb.prediction.store import save_model
from anxdb.simulation.signals import Body, simulate_beats, simulate_ecg, simulate_eda
from anxdb.stages.experiment.cells import CellFilter
from anxdb.stages.experiment.recipe import ExperimentRecipe
from anxdb.stages.experiment.run import run_experiment
from benchmarks.harness import Row, median_seconds

RATE = 1024
LOOP_S = 600
MODELS = [
    ("transfer", "arousal", "ridge"),
    ("default", "F1+F2+F3+F4+F5", "C2"),
    ("default", "F1+F2+F3+F4+F5", "DNN"),
]


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    study = simulate(scratch / "study", participants=20, outside_participants=0, rate=128)
    rng, calm = np.random.default_rng(7), np.zeros(LOOP_S)
    body = Body.draw(rng)
    ecg = simulate_ecg(body, simulate_beats(body, calm, rng), LOOP_S, RATE, rng)
    eda = simulate_eda(body, calm, RATE, rng)
    with warnings.catch_warnings(action="ignore"):
        peer = (
            "NeuroKit, features alone",
            median_seconds(lambda: _neurokit(ecg[: 60 * RATE], eda[: 60 * RATE])),
        )
    for recipe, feature_sets, classifier in MODELS:
        cell = {"train": ["A1"], "test": ["A1"], "feature_sets": [feature_sets], "classifiers": [classifier]}
        run_experiment(study, ExperimentRecipe.load(recipe).changed(**cell, fine_tuning=None), Workers(1))
        save_model(study, classifier, recipe, CellFilter("A1", "A1", feature_sets, classifier))
        model = anxdb.load_model(classifier, study)
        hours = 8 if full or recipe == "transfer" else 1
        updates, memory = _stream(model, ecg, eda, hours)
        note = (
            f"simulated ECG and EDA; 99% within {1000 * np.quantile(updates, 0.99):.1f} ms; "
            f"{memory[len(memory) // 2]:.0f} MB halfway and {memory[-1]:.0f} MB after {hours} h"
        )
        task = f"A streamed update at {RATE} Hz, {classifier} on {feature_sets}"
        yield Row(task, statistics.median(updates), *peer, note)


def _stream(model, ecg: np.ndarray, eda: np.ndarray, hours: int) -> tuple[list[float], list[float]]:
    """Loop the signals in chunks of a second. Gives each scoring push's time, and each loop's memory."""
    stream = anxdb.Stream(model, RATE, (0, 120) if model.card.needs_baseline else None)
    updates, memory = [], []
    for _ in range(hours * 3600 // LOOP_S):
        for heart, skin in zip(ecg.reshape(-1, RATE), eda.reshape(-1, RATE), strict=True):
            start = time.perf_counter()
            scores = stream.push(ecg=heart, eda=skin)
            if scores and not scores[0].problem:
                updates.append(time.perf_counter() - start)
        memory.append(psutil.Process().memory_info().rss / 1e6)
    return updates, memory


def _neurokit(ecg: np.ndarray, eda: np.ndarray) -> None:
    peaks = nk.ecg_findpeaks(nk.ecg_clean(ecg, RATE), RATE)["ECG_R_Peaks"]
    neurokit_hrv(np.rint(peaks * 1000 / RATE).astype(int))
    parts = nk.eda_phasic(nk.eda_clean(eda.astype(float), RATE), RATE)
    nk.eda_peaks(parts["EDA_Phasic"].to_numpy(), RATE)
