"""Every command, the Python API and SQL, on simulated studies: tiny, the paper's size, and ten times that."""

import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from shutil import rmtree

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import anxdb
from anxdb.features.definitions import KINDS
from anxdb.simulation.study import SimulationDesign, plan_lab, record
from benchmarks.harness import ANXDB, Row, median_seconds, run_command

# A low rate, so that 1,110 people fit on a laptop's disk. The features benchmark uses 1024 Hz.
RATES = {"ecg": 128, "eda": 16}
CELL = "--train A1 --test A1 --feature-sets F1+F5 --classifiers C1"
# In order: each leaves the study as the next needs it.
COMMANDS = [
    "status",
    "participant add X1 --consent",
    "session add X1",
    "activity add X1 speech --start 2030-01-01T10:00 --end 10:03",
    "paq add X1 speech 3 3 3 3 3",
    "paq list",
    f"run-experiment {CELL}",
    "report",
    "verify",
    "check",
    "export {scratch}/export.duckdb",
    "backup {scratch}/backup",
    "restore {scratch}/backup {scratch}/restored",
    "withdraw P002 --yes",
]


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    neurokit = median_seconds(lambda: run_command(sys.executable, "-c", "import neurokit2"))
    yield Row("`--help`", median_seconds(lambda: run_command(*ANXDB, "--help")), "import neurokit2", neurokit)
    for people in (12, 111, 1110) if full else (12,):
        folder = scratch / str(people)
        yield from measure_study(folder, people, neurokit)
        rmtree(folder)


def measure_study(scratch: Path, people: int, neurokit: float) -> Iterator[Row]:
    root, cohort = scratch / "study", write_cohort(scratch / "cohort", people)

    def command(words: str) -> Row:
        usage = run_command(*ANXDB, "-C", root, *shlex.split(words.format(scratch=scratch.as_posix())))
        name = " ".join(
            word for word in words.split()[:2] if word.replace("-", "").isalpha() and word[0] != "-"
        )
        return Row(f"{people} people: `{name}`", usage.seconds, note=f"{usage.peak_mb:,.0f} MB")

    yield command("init {scratch}/study")
    yield command("import cohort {scratch}/cohort --name lab")
    rmtree(cohort)
    yield command("extract")
    yield command("extract dense")
    yield from measure_sql(root, people, neurokit)
    yield from map(command, COMMANDS)


def measure_sql(root: Path, people: int, neurokit: float) -> Iterator[Row]:
    study = anxdb.open(root)
    small = median_seconds(
        lambda: run_command(*ANXDB, "-C", root, "sql", "select count(*) from participants")
    )
    yield Row(f"{people} people: a small `sql`", small, "import neurokit2", neurokit)

    activities = study.sql("select activity_id, activity, label from activities")
    files = sorted((root / "store/features/dense").glob("*.parquet"))
    names = list(study.sql("from feature_definitions")["name"])
    windows = f"{study.rows('select count(*) as n from features_dense')[0]['n']:,} windows"

    def with_pandas(columns: list[str]) -> None:
        table = pd.read_parquet(files, columns=["activity_id", *columns]).merge(activities)
        table.groupby(["activity", "label"], dropna=False)[columns].mean()

    for columns in (["MeanNN", "scr_count"], names):
        means = ", ".join(f"avg({name})" for name in columns)
        query = f"select activity, label, {means} from features_dense group by all"
        task = f"{people} people: means of {len(columns)} features by group"
        peer = "pandas on the same files", median_seconds(lambda columns=columns: with_pandas(columns), 3)
        yield Row(f"{task}, Python", median_seconds(lambda query=query: study.sql(query), 3), *peer, windows)
        seconds = median_seconds(lambda query=query: run_command(*ANXDB, "-C", root, "sql", query), 3)
        yield Row(f"{task}, `sql`", seconds, note="with start-up")


def write_cohort(folder: Path, people: int) -> Path:
    """The simulated lab as a cohort folder of CSV files."""
    folder.mkdir(parents=True)
    sheets: dict[str, list[dict[str, object]]] = {
        name: [] for name in ("participants", "activities", "responses", "recordings")
    }
    for sitting in plan_lab(SimulationDesign(participants=people), np.random.default_rng(people)):
        who = {"participant": sitting.code}
        sheets["participants"].append({**who, **sitting.details})
        for task in sitting.tasks:
            what, start = {**who, "activity": task.name}, sitting.start + timedelta(seconds=task.start_s)
            end = start + timedelta(seconds=task.length_s)
            sheets["activities"].append({**what, "session": sitting.session, "start": start, "end": end})
            if task.answers:
                sheets["responses"].append({**what, **task.answers})
        for signal, samples in record(replace(sitting, rates=RATES), effect=1).items():
            name = f"{sitting.code}_{signal}.csv"
            csv.write_csv(pa.table({signal: samples.round(3)}), folder / name)
            facts = {
                "signal": signal,
                "rate": RATES[signal],
                "unit": KINDS[signal].unit,
                "start": sitting.start,
            }
            sheets["recordings"].append({**who, "file": name, **facts})
    for name, rows in sheets.items():
        pd.DataFrame(rows).to_csv(folder / f"{name}.csv", index=False)
    return folder
