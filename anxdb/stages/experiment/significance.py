"""Testing stored results: a cell against chance, and one experiment against another."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sqlalchemy import delete, select

from anxdb.db.locks import exclusively
from anxdb.db.storage import Storage
from anxdb.db.tables.experiments import Cell, Choice, Evaluation, PermutationTest, Pick, Summary
from anxdb.errors import AnxdbError, Command
from anxdb.learning.significance import Difference, compare_aurocs, p_value
from anxdb.learning.worker import permuted_aurocs
from anxdb.parallel import Workers
from anxdb.progress import track
from anxdb.stages.experiment.cells import CellFilter, open_cell
from anxdb.stages.experiment.datasets import Datasets
from anxdb.stages.experiment.records import find_experiment, stored_recipe
from anxdb.stages.experiment.scores import stored_scores

PERMUTATIONS_PER_TASK = 10


@dataclass(frozen=True)
class PermutationResult:
    """A cell's AUROC, beside its mean under permuted labels."""

    train: str
    test: str
    feature_sets: str
    classifier: str
    auroc: float
    permutations: int
    permuted_auroc: float
    p_value: float


@dataclass(frozen=True)
class Comparison:
    """One result of two experiments. "chosen" stands for each experiment's own choice."""

    train: str
    test: str
    feature_sets: str
    classifier: str
    difference: Difference


def permutation_test(
    study: Storage, experiment: str | None, wanted: CellFilter, permutations: int, workers: Workers
) -> PermutationResult:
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
    cell = opened.cell
    place = cell.train, cell.test, cell.feature_sets, cell.classifier
    return PermutationResult(*place, opened.cell.auroc, test.permutations, test.permuted_auroc, test.p_value)


def compare_experiments(study: Storage, first: str, second: str, wanted: CellFilter) -> list[Comparison]:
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
            folds = [list(scores.of(each[place].thresholds).values()) for each in (ours, theirs)]
            dependence = max(ours[place].dependence, theirs[place].dependence)
            if all(folds) and (
                difference := compare_aurocs(folds[0], folds[1], dependence, recipe.resamples, recipe.seed)
            ):
                rows.append(Comparison(*place, difference))
    if not rows:
        raise AnxdbError(
            f"Experiments {first!r} and {second!r} have no such result for the same train and test.",
            Command("experiment show", "See what each has"),
        )
    return rows


class _ComparedFolds(NamedTuple):
    dependence: float
    thresholds: dict[int, float]


def _compared(
    study: Storage, name: str, wanted: CellFilter, datasets: Datasets
) -> dict[tuple[str, str, str, str], _ComparedFolds]:
    """For each place in the grid, the thresholds of the evaluations that make up the result there."""
    with study.read() as db:
        experiment = find_experiment(db, name)
        values = wanted.stored_values(stored_recipe(experiment), datasets)
        places: list[tuple[tuple[str, str, str, str], Summary, Evaluation]]
        if wanted.classifier:
            owners = select(Cell, Evaluation).filter_by(experiment_id=experiment.id, **values)
            rows = db.execute(owners.join(Evaluation, Evaluation.cell_id == Cell.id).order_by(Evaluation.id))
            places = [((c.train, c.test, c.feature_sets, c.classifier), c, each) for c, each in rows]
        else:
            overall = not wanted.feature_sets
            chosen = select(Choice, Evaluation).filter_by(
                experiment_id=experiment.id, overall=overall, **values
            )
            picks = db.execute(chosen.join_from(Choice, Pick).join(Evaluation).order_by(Pick.id))
            places = [
                ((c.train, c.test, values.get("feature_sets", "chosen"), "chosen"), c, each)
                for c, each in picks
            ]
    results: dict[tuple[str, str, str, str], _ComparedFolds] = {}
    for place, owner, evaluation in places:
        result = results.setdefault(place, _ComparedFolds(owner.fold_dependence or 0.0, {}))
        result.thresholds[evaluation.id] = evaluation.threshold
    return results
