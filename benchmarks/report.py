"""Whole experiments, reports and exports, on a simulated study: the paper's size with `full`."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

from anxdb import simulate
from anxdb.stages.experiment.recipe import ExperimentRecipe
from anxdb.stages.experiment.run import run_experiment
from benchmarks.harness import ANXDB, Row, run_command

SINGLE_SETS = ["F1", "F2", "F3", "F4", "F5"]


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    people = 111 if full else 12
    study = simulate(
        scratch / "study",
        participants=people,
        outside_participants=None if full else 6,
        seed=7,
    )
    grid = [] if full else ["--feature-sets", ",".join(SINGLE_SETS), "--classifiers", "C1"]
    for recipe, run in product(("paper", "default"), ("extraction included", "again")):
        usage = run_command(*ANXDB, "-C", study.root, "run-experiment", recipe, *grid)
        task = f"{'whole' if full else 'small'} `{recipe}` experiment, {run}, {people} simulated people"
        yield Row(task, usage.seconds, note=f"{usage.peak_mb:,.0f} MB")
    default = ExperimentRecipe.load("default")
    dense = default.changed(features="dense", feature_sets=SINGLE_SETS, classifiers=["C1"], train=["A1"])
    run_experiment(study, dense.changed(test=["A2", "A3"] if full else ["A3"]), name="dense")

    tables = ["report", "default", "--tables-only"]
    for task, arguments, target in [
        ("tables, first time", tables, ""),
        ("tables, again", tables, "target 3 s; "),
        ("whole report, first time", ["report", "default"], "target 60 s; "),
        ("whole report, again", ["report", "default"], ""),
        ("whole report on dense features", ["report", "dense"], "target 60 s; "),
        ("export to DuckDB", ["export", scratch / "export.duckdb"], ""),
    ]:
        usage = run_command(*ANXDB, "-C", study.root, *arguments)
        yield Row(
            f"{task}, {people} simulated people", usage.seconds, note=f"{target}{usage.peak_mb:,.0f} MB"
        )
