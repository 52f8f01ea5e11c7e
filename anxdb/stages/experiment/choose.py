"""Choosing the best classifier and feature set for each train and test, and scoring what was chosen."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from anxdb.db.storage import Storage
from anxdb.db.tables.experiments import Cell, Choice, Evaluation, Pick, Summary
from anxdb.learning.choice import Candidate, best_classifiers, best_overall
from anxdb.learning.metrics import METRICS, summarise
from anxdb.stages.experiment.datasets import pool_name
from anxdb.stages.experiment.grid import CellKey, candidates, chosen_on
from anxdb.stages.experiment.recipe import ExperimentRecipe
from anxdb.stages.experiment.scores import Scores, stored_scores

SUMMARY_COLUMNS = (*METRICS, *Summary.__annotations__)
OVERALL = None

Taken = list[tuple[Cell, Evaluation]]
"""What a choice took: for each fold, an evaluation and the cell that it belongs to."""


def make_choices(study: Storage, experiment_id: int, recipe: ExperimentRecipe) -> None:
    """Choose for every train and test that has no choices yet."""
    with study.read() as db:
        chosen = select(Choice.train, Choice.test).where(Choice.experiment_id == experiment_id).distinct()
        made = {(train, test) for train, test in db.execute(chosen)}
        rows = db.scalars(select(Cell).where(Cell.experiment_id == experiment_id).order_by(Cell.id))
        cells = {CellKey.of(cell): cell for cell in rows}
    with stored_scores(study) as scores:
        for (train, test), keys in candidates(recipe, cells).items():
            if (pool_name(train), pool_name(test)) in made:
                continue
            rivals = [cells[key] for key in keys]
            with study.read() as db:
                evaluations = _evaluations(db, rivals)
            basis = chosen_on(recipe, train, test, len(rivals))
            choices = list(_choose(rivals, evaluations, basis, scores, recipe))
            with study.write() as db:
                db.add_all(choices)


def _evaluations(db: Session, cells: Sequence[Cell]) -> Taken:
    by_id = {cell.id: cell for cell in cells}
    rows = db.scalars(select(Evaluation).where(Evaluation.cell_id.in_(by_id)).order_by(Evaluation.id))
    return [(by_id[each.cell_id], each) for each in rows]


def _choose(
    rivals: Sequence[Cell], evaluations: Taken, basis: str, scores: Scores, recipe: ExperimentRecipe
) -> Iterator[Choice]:
    if basis == "declared":
        taken, judged = {rivals[0].feature_sets: evaluations, OVERALL: evaluations}, set[Cell]()
    else:
        taken, judged = _apply_rule(evaluations, basis)
    mixed = {name: picks for name, picks in taken.items() if picks and not _is_one_whole_cell(picks)}
    scored = scores.of({each.id: each.threshold for picks in mixed.values() for _, each in picks})
    for name in [*dict.fromkeys(cell.feature_sets for cell in rivals), OVERALL]:
        values: dict[str, Any] = {"feature_sets": name}
        if picks := taken.get(name, []):
            cell, votes = Counter(cell for cell, _ in picks).most_common(1)[0]
            values = {
                column: getattr(cell, column) for column in (*SUMMARY_COLUMNS, "feature_sets", "classifier")
            }
            values["agreement"] = votes / len(picks)
            if name in mixed:
                values |= summarise([scored[each.id] for _, each in picks], recipe.resamples, recipe.seed)
        else:
            values["reason"] = _why_none(
                [cell for cell in rivals if name in (cell.feature_sets, OVERALL)], judged
            )
        yield Choice(
            experiment_id=rivals[0].experiment_id,
            train=rivals[0].train,
            test=rivals[0].test,
            overall=name is OVERALL,
            chosen_on=basis,
            picks=[Pick(evaluation_id=each.id) for _, each in picks],
            **values,
        )


def _apply_rule(evaluations: Taken, basis: str) -> tuple[dict[str | None, Taken], set[Cell]]:
    """What each feature set, and the overall choice, takes; and the cells that could be judged."""
    by_fold: dict[int, dict[Candidate, tuple[Cell, Evaluation]]] = defaultdict(dict)
    for cell, each in evaluations:
        if basis == "test":
            metrics = cell.auroc, cell.recall_anxious, cell.recall_non_anxious
        else:
            metrics = (
                each.validation_auroc,
                each.validation_recall_anxious,
                each.validation_recall_non_anxious,
            )
        defined = [value for value in metrics if value is not None]
        if len(defined) == len(metrics):
            by_fold[each.fold][Candidate(cell.feature_sets, cell.classifier, *defined)] = cell, each
    taken: dict[str | None, Taken] = defaultdict(list)
    for _, rivals in sorted(by_fold.items()):
        winners = best_classifiers(rivals)
        for name, winner in [*winners.items(), (OVERALL, best_overall(winners.values()))]:
            if winner:
                taken[name].append(rivals[winner])
    return taken, {cell for rivals in by_fold.values() for cell, _ in rivals.values()}


def _is_one_whole_cell(picks: Taken) -> bool:
    return len({cell for cell, _ in picks}) == 1 and len(picks) == picks[0][0].folds


def _why_none(cells: Sequence[Cell], judged: set[Cell]) -> str:
    if judged.intersection(cells):
        return "no classifier recalled half of the non-anxious windows"
    if any(cell.reason is None for cell in cells):
        return "too few people to hold some out for choosing a model"
    return cells[0].reason or ""
