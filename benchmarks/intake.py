"""Importing: a Shimmer export against pandas.read_csv, and the memory that large files take."""

import pickle
import shutil
import statistics
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd

import anxdb
from anxdb.lab.activities import log_activity
from anxdb.lab.cohorts import ensure_cohort
from anxdb.lab.participants import enrol
from anxdb.stages.ingest.signals import import_signals
from anxdb.study import Study
from benchmarks.harness import ANXDB, Row, median_seconds, run_command
from tests.exports import LEADS, START, shimmer_lines

RATE = 1024
MV_PER_COUNT = 7.2121628e-5
REPEATS = 5


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    yield from _export(scratch, minutes=60 if full else 15)
    yield _large_export(scratch, gigabytes=2 if full else 0.5)
    yield from _wesad(scratch, minutes=100 if full else 10)


def _export(scratch: Path, minutes: int) -> Iterator[Row]:
    path = _write_export(scratch / "export.csv", minutes)
    times = []
    for _ in range(REPEATS):
        study = _study_with_a_participant(scratch)
        start = time.perf_counter()
        import_signals(study, [path], participant="P1")
        times.append(time.perf_counter() - start)
    task, seconds = f"import a {minutes}-minute {RATE} Hz Shimmer export", statistics.median(times)
    plain = median_seconds(lambda: pd.read_csv(path, sep="\t", skiprows=[0, 2]), REPEATS)
    yield Row(
        task,
        seconds,
        "pandas.read_csv",
        plain,
        f"{path.stat().st_size / 1e6:,.0f} MB, hashed and stored",
    )
    threaded = median_seconds(lambda: pd.read_csv(path, sep="\t", skiprows=3, header=None), REPEATS)
    yield Row(task, seconds, "pandas.read_csv, header skipped", threaded, "pandas then reads on every core")
    command = run_command(*_import(_study_with_a_participant(scratch), "signal", path, "--participant", "P1"))
    script = run_command(
        ANXDB[0], "-c", f"import pandas; pandas.read_csv({str(path)!r}, sep='\\t', skiprows=[0, 2])"
    )
    yield Row(
        f"{task}, as a command", command.seconds, "a pandas script", script.seconds, "start-up included"
    )


def _large_export(scratch: Path, gigabytes: float) -> Row:
    bytes_a_minute = _write_export(scratch / "export.csv", 1).stat().st_size
    path = _write_export(scratch / "export.csv", round(gigabytes * 1e9 / bytes_a_minute))
    usage = run_command(*_import(_study_with_a_participant(scratch), "signal", path, "--participant", "P1"))
    path.unlink()
    return Row(f"import a {gigabytes} GB Shimmer export", usage.seconds, note=f"peak {usage.peak_mb:,.0f} MB")


def _wesad(scratch: Path, minutes: int) -> Iterator[Row]:
    folder, count, rng = scratch / "WESAD", minutes * 60 * 700, np.random.default_rng(0)
    for subject in range(1, 5):
        channels = {"ACC": 3, "ECG": 1, "EDA": 1, "EMG": 1, "Resp": 1, "Temp": 1}
        chest = {name: rng.uniform(1, 2, (count, width)) for name, width in channels.items()}
        path = folder / f"S{subject}" / f"S{subject}.pkl"
        path.parent.mkdir(parents=True)
        labels = np.repeat(np.arange(4, dtype=np.int32), count // 4)
        path.write_bytes(pickle.dumps({"signal": {"chest": chest}, "label": labels}, protocol=4))
        if subject in (1, 4):
            usage = run_command(*_import(_empty_study(scratch), "wesad", folder))
            note = f"peak {usage.peak_mb:,.0f} MB; each pickle is {path.stat().st_size / 1e6:,.0f} MB"
            yield Row(f"import {subject} simulated WESAD pickles", usage.seconds, note=note)
    shutil.rmtree(folder)


def _write_export(path: Path, minutes: int) -> Path:
    """Four leads of simulated ECG, with every digit that Consensys prints."""
    rng = np.random.default_rng(0)
    with path.open("w", newline="") as file:
        for minute in range(minutes):
            leads = {lead: np.cumsum(rng.integers(-500, 501, 60 * RATE)) * MV_PER_COUNT for lead in LEADS}
            lines = shimmer_lines(leads, RATE, START + timedelta(minutes=minute))
            file.write("\n".join(lines[3 if minute else 0 :]) + "\n")
    return path


def _empty_study(scratch: Path) -> Study:
    shutil.rmtree(scratch / "study", ignore_errors=True)
    return anxdb.create(scratch / "study", "UTC")


def _study_with_a_participant(scratch: Path) -> Study:
    study = _empty_study(scratch)
    with study.write() as db:
        participant = enrol(db, ensure_cohort(db, "lab"), "P1")
        log_activity(db, participant, "speech", None, START, START + timedelta(minutes=3))
    return study


def _import(study: Study, *arguments: object) -> list[object]:
    return [*ANXDB, "-C", study.root, "import", *arguments]
