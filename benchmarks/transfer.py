"""The accuracy figures of docs/transfer.md, on the real cohorts."""

import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

import anxdb
from anxdb.lab.cohorts import add_dataset, find_cohort
from anxdb.parallel import Workers
from anxdb.prediction.store import save_model
from anxdb.readers.recording import Hints
from anxdb.readers.signal_files import read_signals
from anxdb.stages.experiment.cells import CellFilter
from anxdb.stages.experiment.recipe import ExperimentRecipe
from anxdb.stages.experiment.run import run_experiment
from anxdb.stages.experiment.significance import permutation_test
from anxdb.stages.ingest.cohort import import_cohort
from anxdb.study import Study
from benchmarks.harness import Row

COHORTS = Path(__file__).resolve().parents[2] / "shared/data/cohorts"
DIRECTIONS = [("interview", "speech"), ("speech", "interview")]
OTHER_PAIRS = [
    ("speech", "recovery"),
    *((name, name) for name in ("interview", "recovery", "speech", "workload")),
]
SCALER = {"class": "sklearn.preprocessing.StandardScaler"}
LOGISTIC = {"class": "sklearn.linear_model.LogisticRegression"}
RIDGE = LOGISTIC | {"parameters": {"C": 0.001}}
RANKS = {"class": "sklearn.preprocessing.QuantileTransformer", "parameters": {"n_quantiles": 100}}
TREES = {"class": "sklearn.ensemble.ExtraTreesClassifier", "parameters": {"min_samples_leaf": 20}}
VOTE = {
    "class": "sklearn.ensemble.VotingClassifier",
    "parameters": {"estimators": [["ridge", RIDGE], ["trees", TREES]], "voting": "soft"},
}
# The recipe with one thing changed at a time.
CHANGES = {
    "no baseline": {
        "calibration": {"log": True, "square_root": ["scr_count", "scr_amplitude_max", "phasic_area"]}
    },
    "plain differences": {"calibration": {"against": "baseline"}},
    "logarithms throughout": {"calibration": {"against": "baseline", "log": True}},
    "all features": {"feature_sets": ["all"]},
    "a weak penalty": {"estimators": {"ridge": {"steps": [SCALER, LOGISTIC]}}},
    "ranks": {"estimators": {"ridge": {"steps": [RANKS, RIDGE]}}},
    "a random forest": {"classifiers": ["C2"]},
    "a vote with extra trees": {"estimators": {"ridge": {"steps": [SCALER, VOTE]}}},
}
# The recipe, cohort, feature sets and classifier of each model that is streamed.
STREAMED = [
    ("transfer", "interview", "arousal", "ridge"),
    ("transfer", "speech", "arousal", "ridge"),
    ("transfer", "workload", "arousal", "ridge"),
    ("default", "speech", "F5", "C1"),
    ("default", "speech", "F5", "C2"),
    ("default", "speech", "F5", "C5"),
    ("default", "resting", "F1+F2+F3+F4+F5", "C2"),
]
HINTS = {
    "resting": [Hints("ecg", "Resting_ECG", 256, "mV"), Hints("eda", "Resting_GSR", 256, "uS")],
    "workload": [Hints("rr", "RRI_inf", unit="ms")],
}


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    if not COHORTS.is_dir():
        return
    study = anxdb.create(scratch / "study", "UTC")
    for name in ("interview", "speech", "resting", "workload"):
        import_cohort(study, COHORTS / name)
    with study.write() as db:
        add_dataset(db, "recovery", find_cohort(db, "interview"), ["interview", "recovery"])
    yield from _accuracy(study)
    yield from _changes(study)
    yield from _chance(study)
    for number, (recipe, cohort, *model) in enumerate(STREAMED):
        _run(study, recipe, cohort, cohort, feature_sets=model[:1], classifiers=model[1:])
        save_model(study, f"model{number}", recipe, CellFilter(cohort, cohort, *model))
        for delay in [0] if recipe == "transfer" else [0, 5]:
            yield _agreement(anxdb.load_model(f"model{number}", study), cohort, delay, None if full else 6)


def _run(study: Study, recipe: str, train: str, test: str, **changes: object) -> float:
    start = time.perf_counter()
    changed = ExperimentRecipe.load(recipe).changed(train=[train], test=[test], **changes)
    run_experiment(study, changed, Workers(1), recipe)
    return time.perf_counter() - start


def _accuracy(study: Study) -> Iterator[Row]:
    for train, test in DIRECTIONS + OTHER_PAIRS:
        seconds = _run(study, "transfer", train, test)
        _run(
            study,
            "default",
            train,
            test,
            feature_sets=["F1" if train == "workload" else "F5"],
            classifiers=["C1"],
        )
        rows = study.rows("from results where train = ? and test = ? order by cell_id", [train, test])
        figures = (
            "{feature_sets} {auroc:.3f} ({auroc_low:.2f} to {auroc_high:.2f}), "
            "recalls {recall_anxious:.2f} and {recall_non_anxious:.2f}".format(**row)
            for row in rows
            if not row["reason"]
        )
        yield Row(f"AUROC, {train} to {test}", seconds, note="; ".join(figures))


def _changes(study: Study) -> Iterator[Row]:
    cohorts = {"train": ["interview", "speech"], "test": ["interview", "speech"]}
    for name, change in CHANGES.items():
        start, settings = time.perf_counter(), {"feature_sets": ["arousal"], **cohorts, **change}
        run_experiment(study, ExperimentRecipe.load("transfer").changed(**settings), Workers(1), name)
        rows = study.rows("from results where experiment = ? order by train = test, train", [name])
        note = "; ".join("{train} to {test} {auroc:.3f}".format(**row) for row in rows)
        yield Row(f"AUROC with {name}", time.perf_counter() - start, note=note)


def _chance(study: Study) -> Iterator[Row]:
    for train, test in DIRECTIONS:
        start = time.perf_counter()
        found = permutation_test(study, "transfer", CellFilter(train, test, "arousal"), 199, Workers(1))
        note = f"mean AUROC {found.permuted_auroc:.3f}; p = {found.p_value:.3f}"
        yield Row(
            f"199 permutations of the labels, {train} to {test}", time.perf_counter() - start, note=note
        )


def _recordings(cohort: str) -> Iterator[tuple[dict[str, np.ndarray], float | None]]:
    """Each person's signals and their rate. A person's short RR files are joined."""
    people = defaultdict(list)
    for path in sorted((COHORTS / cohort / "signals").rglob("*.csv")):
        people[path.parent, path.name.split("_")[0]].append(path)
    for paths in people.values():
        read = [[read_signals(path, hints)[0] for path in paths] for hints in HINTS.get(cohort, [Hints()])]
        yield (
            {parts[0].signal: np.concatenate([each.values for each in parts]) for parts in read},
            read[0][0].rate,
        )


def _agreement(model, cohort: str, delay: float, people: int | None) -> Row:
    """Correlate streamed and batch scores. A recording's second minute is its baseline."""
    start, pairs = time.perf_counter(), []
    baseline = (60, 120) if model.card.needs_baseline else None
    for signals, rate in islice(_recordings(cohort), people):
        try:
            batch = model.predict(**signals, rate=rate, baseline=baseline)["probability"]
        except anxdb.AnxdbError:
            continue  # That minute is unusable.
        streamed = [
            each.probability for each in anxdb.Stream(model, rate, baseline, delay=delay).push(**signals)
        ]
        pair = np.array([batch[: len(streamed)], streamed])
        pairs.append(pair[:, ~np.isnan(pair).any(axis=0)])
    pooled = np.hstack(pairs)
    within = [np.corrcoef(pair)[0, 1] for pair in pairs if pair.shape[1] > 2]
    note = (
        f"r = {np.corrcoef(pooled)[0, 1]:.3f} over {pooled.shape[1]:,} windows of {len(pairs)} people; "
        f"within a person, median {np.nanmedian(within):.3f}"
    )
    card = model.card
    task = f"Streamed against batch, {delay} s delay: {card.classifier} on {card.feature_sets}, {cohort}"
    return Row(task, time.perf_counter() - start, note=note)
