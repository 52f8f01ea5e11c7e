"""Reports and exports, on a simulated study: at the paper's size with `full`, else a small one."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.manifold import TSNE

from anxdb.db.models.descriptions import MAPPED_WINDOWS
from anxdb.learning.distances import embed
from anxdb.stages.experiment.recipe import ExperimentRecipe
from anxdb.stages.experiment.run import run_experiment
from anxdb.stages.simulate import Design, simulate
from benchmarks.harness import ANXDB, Row, median_seconds, run_command

SINGLE_SETS = ["F1", "F2", "F3", "F4", "F5"]


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    people = 111 if full else 12
    # A report never reads the signals, so their rate is kept low.
    design = Design(participants=people, outside_participants=None if full else 6, rate=128, seed=7)
    study = simulate(scratch / "study", design)
    default = ExperimentRecipe.load("default")
    run_experiment(study, default if full else default.changed(feature_sets=SINGLE_SETS, classifiers=["C1"]))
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

    X = np.random.default_rng(7).normal(size=(MAPPED_WINDOWS, 16))
    yield Row(
        f"t-SNE of {MAPPED_WINDOWS} windows",
        median_seconds(lambda: embed(X, seed=0), repeats=1),
        "scikit-learn's defaults",
        median_seconds(lambda: TSNE(random_state=0).fit_transform(X), repeats=1),
        "the same library, with fewer iterations and a coarser tree",
    )
