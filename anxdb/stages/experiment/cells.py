"""Going back to a stored cell: finding it, rebuilding its job, and refitting its model."""

from dataclasses import dataclass
from shlex import quote

from sqlalchemy import select

from anxdb.db.query import query_rows
from anxdb.db.storage import Storage
from anxdb.db.tables.experiments import FINE_TUNED, Cell
from anxdb.errors import AnxdbError, Command, Option
from anxdb.features.recipe import FeatureRecipe
from anxdb.learning.trials import TrainingJob
from anxdb.stages.experiment.datasets import Datasets, pool_name
from anxdb.stages.experiment.grid import CellKey
from anxdb.stages.experiment.jobs import cell_job
from anxdb.stages.experiment.recipe import ExperimentRecipe
from anxdb.stages.experiment.records import feature_recipe_of, find_experiment, stored_recipe
from anxdb.stages.experiment.windows import ExperimentWindows
from anxdb.stages.extract.run import extract


@dataclass(frozen=True)
class CellFilter:
    """A user's filter on cells, as typed. A field that is left out matches anything."""

    train: str | None = None
    test: str | None = None
    feature_sets: str | None = None
    classifier: str | None = None

    def stored_values(self, recipe: ExperimentRecipe, datasets: Datasets) -> dict[str, str]:
        """The stored value of each column that was given."""
        values = {
            "train": self.train and pool_name(datasets.find(self.train)),
            "test": self.test and pool_name(datasets.find(self.test)),
            "feature_sets": self.feature_sets and recipe.combination(self.feature_sets),
            "classifier": self.classifier and recipe.classifier(self.classifier),
        }
        return {column: value for column, value in values.items() if value}


@dataclass(frozen=True)
class OpenCell:
    """A current cell with the job that computed it. `columns` names the features of the job's samples.

    `anxdb.learning.evaluate.refit(job)` gives back its model.
    """

    cell: Cell
    recipe: ExperimentRecipe
    feature_recipe: FeatureRecipe
    columns: tuple[str, ...]
    job: TrainingJob


def open_cell(study: Storage, experiment_name: str | None, wanted: CellFilter) -> OpenCell:
    """The one cell of an experiment that matches. It must have run, on the data as they are now."""
    datasets = Datasets.read(study)
    with study.read() as db:
        experiment = find_experiment(db, experiment_name)
        recipe = stored_recipe(experiment)
        matching = select(Cell).filter_by(
            experiment_id=experiment.id, **wanted.stored_values(recipe, datasets)
        )
        cells = db.scalars(matching.where(Cell.classifier != FINE_TUNED)).all()
        features = feature_recipe_of(db, recipe)
    if len(cells) != 1:
        raise AnxdbError(
            f"{len(cells) or 'No'} cells of experiment {experiment.name!r} match, and one is needed.",
            Option("train", verb="name it with", also=("test", "feature_sets", "classifier")),
            Command("experiment show --cells", "See them"),
        )
    cell = cells[0]
    if query_rows(study, "from cells where cell_id = ? and stale", [cell.id]):
        raise AnxdbError(
            "That result is stale: its data, recipes or code have changed since it ran.",
            Command(f"experiment resume {quote(experiment.name)}"),
        )
    if cell.reason:
        raise AnxdbError(f"That cell could not run: {cell.reason}. Choose another.")
    # An edit that was extracted and then undone leaves the cell current, but not its features.
    extract(study, features)
    key = CellKey.of(cell)
    narrowed = recipe.changed(feature_sets=[key.feature_sets])
    job, columns = cell_job(ExperimentWindows(study, narrowed, datasets, key.train + key.test, features), key)
    return OpenCell(cell, recipe, features, columns, job)
