"""What each difference between the paper's recipe and the default is worth, by changing one at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from anxdb.db.tables.descriptions import RecipeStep
from anxdb.learning.evaluate import run_job
from anxdb.learning.method import Method
from anxdb.progress import track
from anxdb.reporting.descriptions.data import ComparedCell, DescribedData, NewRows
from anxdb.stages.experiment.datasets import pool_name
from anxdb.stages.experiment.grid import CellKey
from anxdb.stages.experiment.jobs import build_jobs, bundle_work
from anxdb.stages.experiment.plan import PendingCell
from anxdb.stages.experiment.recipe import ExperimentRecipe

# Logistic regression refits in milliseconds, so the steps add seconds to a report and not minutes.
CLASSIFIER = "C1"
_METRICS = ("auroc", "recall_anxious", "recall_non_anxious")
_SETTINGS = {
    "split": "Folds",
    "shared_people": "People in both datasets",
    "undefined": "Undefined features",
    "class_weights": "Class weights",
    "features": "Feature recipe (beat correction)",
}
# These get no step: they either do not affect the fixed model, or change only its random draws.
_IGNORED = ("seed", "choose_on", "dnn_epochs", "svm_max_windows", "resamples", "fine_tuning")


def describe_steps(paper: DescribedData, default: DescribedData, cells: Sequence[ComparedCell]) -> NewRows:
    """The fixed model's results at each step."""
    keys = [CellKey(*cell, CLASSIFIER) for cell in cells]
    start = paper.recipe.changed(seed=default.recipe.seed, resamples=100)
    steps = list(_steps(start, default.recipe))
    rows = [
        {"step": step, "change": change} | result
        for step, (change, recipe) in enumerate(track(steps, "Comparing recipes"))
        for result in _results(replace(paper, recipe=recipe), keys)
    ]
    return {RecipeStep: rows}


def _steps(recipe: ExperimentRecipe, goal: ExperimentRecipe) -> Iterator[tuple[str, ExperimentRecipe]]:
    yield "Logistic regression on the most features, instead of the best on test", recipe
    wanted = goal.values()
    for setting, name in _SETTINGS.items():
        if (old := getattr(recipe, setting)) != wanted[setting]:
            recipe = recipe.changed(**{setting: wanted[setting]})
            yield f"{name}: from {old} to {wanted[setting]}", recipe
    others = [
        each for each in Method.model_fields if each not in _IGNORED and recipe.values()[each] != wanted[each]
    ]
    if others:
        yield (
            f"Other settings: {', '.join(others)}",
            recipe.changed(**{each: wanted[each] for each in others}),
        )


def _results(data: DescribedData, keys: Sequence[CellKey]) -> Iterator[dict[str, Any]]:
    bundles, _ = bundle_work(data.windows, [PendingCell(key, {}, validate=False) for key in keys])
    for bundle, job in zip(bundles, build_jobs(data.windows, bundles), strict=True):
        for work, outcome in zip(bundle.work, run_job(job).outcomes, strict=True):
            metrics = {name: outcome.summary.get(name) for name in _METRICS}
            if None not in metrics.values():
                yield {"train": pool_name(work.key.train), "test": pool_name(work.key.test)} | metrics
