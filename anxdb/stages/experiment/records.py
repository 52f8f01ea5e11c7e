"""Finding and deleting stored experiments."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from anxdb.db.locks import exclusively
from anxdb.db.models.experiments import Cell, Evaluation, Experiment, FittedModel
from anxdb.db.models.features import StoredRecipe
from anxdb.db.models.recordings import StoredFile
from anxdb.db.study import Study
from anxdb.errors import AnxdbError, suggest
from anxdb.features.recipe import FeatureRecipe
from anxdb.stages.experiment.recipe import ExperimentRecipe


def find_experiment(db: Session, name: str | None) -> Experiment:
    """The experiment of that name, or with no name the one that was run last."""
    experiments = {each.name: each for each in db.scalars(select(Experiment).order_by(Experiment.started_at))}
    if not experiments:
        raise AnxdbError("The study has no experiments yet. Run one with: anxdb run-experiment")
    if name is None:
        return experiments.popitem()[1]
    if name not in experiments:
        raise AnxdbError(f"There is no experiment {name!r}. {suggest(name, experiments)}")
    return experiments[name]


def stored_recipe(experiment: Experiment) -> ExperimentRecipe:
    return ExperimentRecipe.checked(experiment.recipe, f"Experiment {experiment.name}")


def feature_recipe_of(db: Session, recipe: ExperimentRecipe) -> FeatureRecipe:
    """The feature recipe that a stored experiment names, as it was last extracted."""
    stored = db.scalars(select(StoredRecipe).where(StoredRecipe.name == recipe.features)).one()
    return FeatureRecipe.checked(stored.settings | {"name": stored.name}, f"Feature recipe {stored.name}")


def count_cells(study: Study, name: str) -> int:
    with study.read() as db:
        cells = select(func.count()).where(Cell.experiment_id == find_experiment(db, name).id)
        return db.scalars(cells).one()


def delete_experiment(study: Study, name: str) -> None:
    """Remove an experiment with its models, results and predictions."""
    with exclusively(study.root, "compute"), study.write() as db:
        db.execute(delete(Experiment).where(Experiment.id == find_experiment(db, name).id))
        drop_unused(db)


def drop_unused(db: Session) -> None:
    """Let go of the files and models that no cell uses any more."""
    used_files = select(Cell.file_id).where(Cell.file_id.is_not(None))
    db.execute(
        delete(StoredFile).where(StoredFile.collection == "predictions", StoredFile.id.not_in(used_files))
    )
    db.execute(delete(FittedModel).where(FittedModel.id.not_in(select(Evaluation.model_id))))
