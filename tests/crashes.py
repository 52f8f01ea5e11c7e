"""Killing commands at random moments. For a long run: python -m tests.crashes 200"""

import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

import anxdb
from anxdb.admin.integrity import find_faults
from anxdb.simulation.signals import Body, simulate_beats, simulate_eda

ROWS = [
    "select cohort, participant, activity, label from activities",
    "select participant, signal, samples, source_sha256 from signal_files",
    "from features",
    "select * exclude (cell_id) from results",
    "select * exclude (choice_id) from choices",
    "select train, test, feature_sets, classifier, fold, activity_id, start_s, score from predictions",
    "select count(*) from models",
]
# Imports come before the clock starts, so that kills land in the work and not in start-up.
CHILD = """
import importlib, signal, sys, anxdb.cli
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
stage = {"import": "ingest.cohort",
    "extract": "extract.feature_files", "run-experiment": "experiment.compute"}
importlib.import_module("anxdb.stages." + stage[sys.argv[3]])
print(flush=True)
anxdb.cli.main(sys.argv[1:])
"""


def write_cohort(folder, people):
    """A cohort folder of simulated RR intervals and EDA."""
    folder.mkdir()
    rng, activities, recordings = np.random.default_rng(0), [], []
    for person in range(people):
        body = Body.draw(rng)
        for label, activity in enumerate(["rest", "speech"]):
            arousal, key = np.full(180, float(label)), {"participant": f"P{person}", "activity": activity}
            activities.append({**key, "label": label})
            for signal, values, rate, unit in [
                ("rr", np.diff(simulate_beats(body, arousal, rng)) * 1000, None, "ms"),
                ("eda", simulate_eda(body, arousal, 32, rng), 32, "uS"),
            ]:
                name = f"{person}_{activity}_{signal}.csv"
                pd.DataFrame({signal: values}).to_csv(folder / name, index=False)
                recordings.append({**key, "file": name, "signal": signal, "rate": rate, "unit": unit})
    pd.DataFrame(activities)[["participant"]].drop_duplicates().to_csv(
        folder / "participants.csv", index=False
    )
    pd.DataFrame(activities).to_csv(folder / "activities.csv", index=False)
    pd.DataFrame(recordings).to_csv(folder / "recordings.csv", index=False)
    return folder


def steps(cohort, jobs=1):
    grid = f"--feature-sets F1 --feature-sets F5 --feature-sets F1+F5 --classifiers C1,C3,C5 --jobs {jobs}"
    return [["import", "cohort", str(cohort)], ["extract"], ["run-experiment", *grid.split()]]


def start(study, step, prelude="", **options):
    command = [sys.executable, "-c", prelude + CHILD, "-C", str(study.root), *step]
    process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)
    process.stdout.readline()
    return process


def finish(process):
    """Wait for a command, and return its exit status and what it wrote to standard error."""
    errors = process.communicate(timeout=200)[1]
    return process.returncode, errors


def timed(study, step):
    process, began = start(study, step), time.perf_counter()
    process.stdout.readline()
    seconds = time.perf_counter() - began
    status, errors = finish(process)
    assert status == 0, errors
    return seconds


def kill_after(process, seconds):
    """Kill a command and its workers, and return whether it was still running."""
    time.sleep(seconds)
    alive = process.poll() is None
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            each.kill()
    finish(process)
    return alive


def rows(study):
    return [study.rows(f"{query} order by all") for query in ROWS]


def progress(study):
    counts = ", ".join(
        f"(select count(*) from {name})" for name in ("signal_files", "extractions", "results")
    )
    return np.array(list(study.rows(f"select {counts}")[0].values()))


def assert_sound(study):
    assert not find_faults(study)
    assert not study.rows("from experiments where state = 'running'")


def survive_kills(root, plan, seconds, rng, kills_per_step):
    """Take a new study through `plan`, killing each step before letting it finish."""
    study, kills = anxdb.create(root, "UTC"), 0
    for step, duration in zip(plan, seconds, strict=True):
        for _ in range(kills_per_step):
            before = progress(study)
            kills += kill_after(start(study, step), rng.uniform(0, duration))
            assert_sound(study)
            assert (progress(study) >= before).all()
        timed(study, step)
    assert_sound(study)
    return study, kills


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        scratch, rng, total = Path(folder), random.Random(0), 0
        plan = steps(write_cohort(scratch / "simulated", 20))
        undisturbed = anxdb.create(scratch / "undisturbed", "UTC")
        seconds = [timed(undisturbed, step) for step in plan]
        while total < int(sys.argv[1]):
            study, kills = survive_kills(scratch / "killed", plan, seconds, rng, kills_per_step=3)
            assert rows(study) == rows(undisturbed)
            shutil.rmtree(study.root)
            total += kills
            print(f"{total} kills, and the same rows as an undisturbed run", flush=True)
