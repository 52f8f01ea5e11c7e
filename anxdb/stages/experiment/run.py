"""Bringing an experiment up to date."""

from dataclasses import dataclass
from pathlib import Path

from anxdb.db.locks import exclusively
from anxdb.db.study import Study
from anxdb.lab.text import clean_name
from anxdb.parallel import Workers
from anxdb.stages.experiment.plan import check_estimators, plan_experiment
from anxdb.stages.experiment.recipe import ExperimentRecipe
from anxdb.stages.experiment.records import begin_run, finish_run
from anxdb.stages.extract import extract


@dataclass(frozen=True)
class Run:
    """What a run did. `cells` counts those that it computed, and `kept` those that were already current."""

    experiment: str
    cells: int
    kept: int
    fits: int


def experiment_name(written: ExperimentRecipe, asked: ExperimentRecipe) -> str:
    """The recipe's name and the options that changed its method: a variant is an experiment of its own."""
    variants = {"split": asked.split, "features": Path(asked.features).stem, "seed": f"seed{asked.seed}"}
    changed = [word for key, word in variants.items() if getattr(asked, key) != getattr(written, key)]
    return "-".join([written.name, *changed])


def run_experiment(
    study: Study, recipe: ExperimentRecipe, workers: Workers | None = None, name: str | None = None
) -> Run:
    """Compute the cells that are missing or stale, and make the choices that follow from them."""
    name, workers = clean_name(name or recipe.name, "experiment name"), workers or Workers()
    with exclusively(study.root, "compute"):
        plan = plan_experiment(study, recipe, name)
        check_estimators(plan)
        extract(study, plan.features, workers)
        cells = sum(each.completes is None for each in plan.work)
        if plan.finished and not plan.work:
            return Run(name, 0, len(plan.inputs), 0)

        from anxdb.stages.experiment.choose import make_choices
        from anxdb.stages.experiment.compute import compute_cells

        experiment_id = begin_run(study, plan)
        fits = compute_cells(study, experiment_id, plan, workers)
        make_choices(study, experiment_id, plan.recipe)
        finish_run(study, experiment_id)
    return Run(name, cells, len(plan.inputs) - cells, fits)
