"""Every stage in turn, on a small simulated study."""

from collections.abc import Callable
from pathlib import Path

from anxdb.features.recipe import FeatureRecipe
from anxdb.parallel import Workers
from anxdb.stages.experiment.recipe import ExperimentRecipe
from anxdb.stages.experiment.run import run_experiment
from anxdb.stages.extract import extract
from anxdb.stages.report import report
from anxdb.stages.simulate import Design, simulate

DESIGN = Design(participants=30, outside_participants=12, effect=1.5)


def run_demo(root: Path, jobs: int | None, announce: Callable[[str], None]) -> Path:
    """Make the study at `root`, and return its report's page."""
    announce(
        f"1/4 Simulating {DESIGN.participants} people in the lab, and two outside cohorts. None is real."
    )
    study = simulate(root, DESIGN, jobs)
    announce("2/4 Finding beats and responses, and computing features.")
    extract(study, FeatureRecipe.load("default"), Workers(jobs))
    announce("3/4 Training and testing, within and across datasets.")
    run = run_experiment(study, ExperimentRecipe.load("quick"), Workers(jobs))
    announce("4/4 Writing the report.")
    return report(study, run.experiment)
