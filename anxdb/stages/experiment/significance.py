"""Testing stored results: a cell against chance, and one experiment against another."""

from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import delete, select

from anxdb.db.locks import exclusively
from anxdb.db.models.experiments import Cell, Choice, Evaluation, PermutationTest, Pick
from anxdb.db.study import Study
from anxdb.errors import AnxdbError
from anxdb.learning.significance import compare_aurocs, p_value
from anxdb.learning.worker import permuted_aurocs
from anxdb.parallel import Workers
from anxdb.progress import track
from anxdb.stages.experiment.cells import Filter, open_cell
from anxdb.stages.experiment.datasets import Datasets
from anxdb.stages.experiment.records import find_experiment, stored_recipe
from anxdb.stages.experiment.scores import stored_scores

PERMUTATIONS_PER_TASK = 10


def permutation_test(
    study: Study, experiment: str | None, wanted: Filter, permutations: int, workers: Workers
) -> tuple[Cell, PermutationTest]:
    """Refit one cell under permuted labels, and store how often that does as well as the real ones."""
    with exclusively(study.root, "compute"):
        opened = open_cell(study, experiment, wanted)
        # Neither setting changes a ranking, and both cost more fits.
        method = opened.job.method.model_copy(update={"threshold": "half", "probabilities": "raw"})
        job, numbers = replace(opened.job, method=method), range(permutations)
        tasks = [
            (job, numbers[first : first + PERMUTATIONS_PER_TASK])
            for first in numbers[::PERMUTATIONS_PER_TASK]
        ]
        parts = track(workers.map(permuted_aurocs, tasks), "Refitting under permuted labels", len(tasks))
        aurocs = [auroc for part in parts for auroc in part]
        if not aurocs or opened.cell.auroc is None:
            raise AnxdbError(
                "That cell has too few people for its labels to be permuted. Nothing was stored."
            )
        test = PermutationTest(
            cell_id=opened.cell.id,
            permutations=len(aurocs),
            permuted_auroc=float(np.mean(aurocs)),
            p_value=p_value(opened.cell.auroc, aurocs),
        )
        with study.write() as db:
            db.execute(delete(PermutationTest).where(PermutationTest.cell_id == test.cell_id))
            db.add(test)
    return opened.cell, test


def compare_experiments(study: Study, first: str, second: str, wanted: Filter) -> list[dict[str, Any]]:
    """For each train and test that both have, the change in AUROC with its paired 95% interval.

    It compares their chosen models, unless `wanted` names a classifier: then, its cells.
    """
    datasets = Datasets.read(study)
    with study.read() as db:
        recipe = stored_recipe(find_experiment(db, first))
    ours, theirs = (_compared(study, name, wanted, datasets) for name in (first, second))
    rows = []
    with stored_scores(study) as scores:
        for place in sorted(ours.keys() & theirs.keys()):
            folds = [list(scores.of(each[place]).values()) for each in (ours, theirs)]
            if all(folds) and (
                difference := compare_aurocs(folds[0], folds[1], recipe.resamples, recipe.seed)
            ):
                names = ("train", "test", "feature_sets", "classifier")
                rows.append(dict(zip(names, place, strict=True)) | difference._asdict())
    if not rows:
        raise AnxdbError(
            f"Experiments {first!r} and {second!r} have no such result for the same train and test. "
            "See what each has with: anxdb experiment show"
        )
    return rows


def _compared(
    study: Study, name: str, wanted: Filter, datasets: Datasets
) -> dict[tuple[str, ...], dict[int, float]]:
    """For each place in the grid, the thresholds of the evaluations that make up the result there."""
    with study.read() as db:
        experiment = find_experiment(db, name)
        values = wanted.spelt(stored_recipe(experiment), datasets)
        if wanted.classifier:
            owners = select(Cell, Evaluation).filter_by(experiment_id=experiment.id, **values)
            rows = db.execute(owners.join(Evaluation, Evaluation.cell_id == Cell.id).order_by(Evaluation.id))
            places = [((c.train, c.test, c.feature_sets, c.classifier), each) for c, each in rows]
        else:
            overall = not wanted.feature_sets
            chosen = select(Choice, Evaluation).filter_by(
                experiment_id=experiment.id, overall=overall, **values
            )
            picks = db.execute(chosen.join_from(Choice, Pick).join(Evaluation).order_by(Pick.id))
            places = [
                ((c.train, c.test, values.get("feature_sets", "chosen"), "chosen"), each) for c, each in picks
            ]
    thresholds: dict[tuple[str, ...], dict[int, float]] = {}
    for place, evaluation in places:
        thresholds.setdefault(place, {})[evaluation.id] = evaluation.threshold
    return thresholds
