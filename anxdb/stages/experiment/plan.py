"""The cells that an experiment should have, and which of them need work."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from sqlalchemy import select

from anxdb.db.models.experiments import FINE_TUNED, Cell, Experiment
from anxdb.db.study import Study
from anxdb.errors import AnxdbError
from anxdb.features.recipe import FeatureRecipe
from anxdb.stages.experiment.datasets import Datasets, Pool, pool_name
from anxdb.stages.experiment.recipe import ELAPSED, ExperimentRecipe


class CellKey(NamedTuple):
    """A place in the grid."""

    train: Pool
    test: Pool
    feature_sets: str
    classifier: str

    @classmethod
    def of(cls, cell: Cell) -> "CellKey":
        return cls(tuple(cell.train_datasets), tuple(cell.test_datasets), cell.feature_sets, cell.classifier)


@dataclass(frozen=True)
class Work:
    """A cell to compute from `inputs`. It `replaces` a stale row, or only `completes` one with validation."""

    key: CellKey
    inputs: list[str]
    validate: bool
    replaces: int | None = None
    completes: int | None = None


@dataclass(frozen=True)
class Plan:
    """An experiment's whole grid: the cells asked for now, and those that it already has."""

    name: str
    recipe: ExperimentRecipe
    features: FeatureRecipe
    datasets: Datasets
    inputs: dict[CellKey, list[str]]
    work: list[Work]
    finished: bool

    @property
    def dataset_names(self) -> set[str]:
        """The datasets that the work reads."""
        return {name for each in self.work for name in each.key.train + each.key.test}


def plan_experiment(study: Study, recipe: ExperimentRecipe, name: str) -> Plan:
    """Compare what should exist with what does. Reads only."""
    features = FeatureRecipe.load(recipe.features, study.root)
    datasets = Datasets.read(study)
    wanted = grid(recipe, datasets)
    with study.read() as db:
        experiment = db.scalar(select(Experiment).where(Experiment.name == name))
        cells = db.scalars(select(Cell).join(Experiment).where(Experiment.name == name).order_by(Cell.id))
        stored = {CellKey.of(cell): cell for cell in cells}
    if experiment:
        recipe = _joined(experiment, recipe, features)
    kept = [key for key in stored if {*key.train, *key.test} <= datasets.cohorts.keys()]
    keys = list(dict.fromkeys([*wanted, *kept]))
    kinds = {sets: _input_kind(recipe, sets) for sets in {key.feature_sets for key in keys}}
    inputs = {
        key: [
            features.fingerprint,
            *(datasets.versions[kinds[key.feature_sets], each] for each in key.train + key.test),
        ]
        for key in keys
    }
    compared = {
        key
        for pair, rivals in candidates(recipe, keys).items()
        if chosen_on(recipe, *pair, len(rivals)) == "training-people"
        for key in rivals
    }
    work = []
    for key in keys:
        cell = stored.get(key)
        if cell is None or cell.inputs != inputs[key]:
            work.append(Work(key, inputs[key], key in compared, replaces=cell.id if cell else None))
        elif key in compared and not cell.validated and cell.reason is None:
            work.append(Work(key, inputs[key], validate=True, completes=cell.id))
    finished = bool(experiment and experiment.finished_at)
    return Plan(name, _describing(recipe, features, keys), features, datasets, inputs, work, finished)


def check_estimators(plan: Plan) -> None:
    """Refuse a recipe whose own estimators cannot be built, before anything is stored."""
    for name in {each.key.classifier for each in plan.work} & plan.recipe.estimators.keys():
        from anxdb.learning.classifiers import build

        try:
            build(plan.recipe.estimators[name], plan.recipe.method, features=1)
        except AnxdbError as error:
            raise AnxdbError(f"Recipe {plan.recipe.name}, estimators.{name}: {error}") from None


def grid(recipe: ExperimentRecipe, datasets: Datasets) -> list[CellKey]:
    """The cells that a recipe asks for, then the fine-tunings that they allow."""
    combinations = dict.fromkeys(map(recipe.combination, recipe.feature_sets))
    classifiers = dict.fromkeys(map(recipe.classifier, recipe.classifiers))
    pairs = _pairs(recipe, datasets)
    keys = [CellKey(*pair, *model) for pair in pairs for model in product(combinations, classifiers)]
    tuning = recipe.fine_tuning
    if tuning and "DNN" in classifiers and (sets := recipe.combination(tuning.feature_sets)) in combinations:
        keys += [
            CellKey(train, test, sets, FINE_TUNED)
            for train, test in pairs
            if not datasets.activities_of(train) & datasets.activities_of(test)
            and {*train, *test} <= {*(tuning.datasets or datasets.cohorts)}
        ]
    return keys


def candidates(recipe: ExperimentRecipe, keys: Iterable[CellKey]) -> dict[tuple[Pool, Pool], list[CellKey]]:
    """For each train and test, the cells to choose among. As in the paper, the DNN stands apart."""
    by_pair = defaultdict(list)
    for key in keys:
        if key.classifier != FINE_TUNED and not recipe.is_control(key.feature_sets):
            by_pair[key.train, key.test].append(key)
    return {pair: [key for key in all_ if key.classifier != "DNN"] or all_ for pair, all_ in by_pair.items()}


def chosen_on(recipe: ExperimentRecipe, train: Pool, test: Pool, rivals: int) -> str:
    """What the choice of model can go by. Folds of windows leave no people to hold out."""
    if recipe.choose_on == "test" or (train == test and not recipe.splits_people):
        return "test"
    return "training-people" if rivals > 1 else "declared"


def _pairs(recipe: ExperimentRecipe, datasets: Datasets) -> list[tuple[Pool, Pool]]:
    if not datasets.filled:
        raise AnxdbError("No dataset has an activity with both a label and a recording. See: anxdb status")
    everything: list[Pool] = [(name,) for name in datasets.filled]
    trains, tests = ([datasets.find(each) for each in typed] for typed in (recipe.train, recipe.test))
    if recipe.leave_one_cohort_out:
        return _cohorts_left_out(trains or everything, tests or everything, datasets)
    if trains and tests:
        return list(dict.fromkeys(product(trains, tests)))
    skipped = {(train.casefold(), test.casefold()) for train, test in recipe.skip_pairs}
    pools = [datasets.find(pool) for pool in recipe.pools if _all_filled(pool, datasets)]
    within = [(pool, pool) for pool in trains or tests or everything + pools]
    across = [
        (train, test)
        for train, test in product(trains or everything, tests or everything)
        if not datasets.activities_of(train) & datasets.activities_of(test)
        and (pool_name(train).casefold(), pool_name(test).casefold()) not in skipped
    ]
    return list(dict.fromkeys(within + across))


def _all_filled(pool: str, datasets: Datasets) -> bool:
    return {part.strip().casefold() for part in pool.split("+")} <= set(map(str.casefold, datasets.filled))


def _cohorts_left_out(
    trains: Sequence[Pool], tests: Sequence[Pool], datasets: Datasets
) -> list[tuple[Pool, Pool]]:
    offered = [name for name in datasets.cohorts if any(name in pool for pool in trains)]
    pairs = []
    for test in dict.fromkeys(tests):
        left_out = {datasets.cohorts[name] for name in test}
        train = tuple(name for name in offered if datasets.cohorts[name] not in left_out)
        if not train:
            raise AnxdbError(f"Leaving out {pool_name(test)} leaves no cohort to train on. Import another.")
        pairs.append((train, test))
    return pairs


def _input_kind(recipe: ExperimentRecipe, combination: str) -> str:
    """Which of a dataset's `input_versions` covers all that the combination's values come from."""
    calibration = recipe.calibration
    if not any(ELAPSED in each.features for each in recipe.sets_of(combination)):
        if calibration.against == "nothing":
            return "dataset"
        if calibration.against == calibration.baseline_activity == "baseline":
            return "baselines"
    return "activities"


def _joined(experiment: Experiment, recipe: ExperimentRecipe, features: FeatureRecipe) -> ExperimentRecipe:
    """The recipe with the stored experiment's own sets and estimators, once it is sure that they agree."""
    old, new = experiment.recipe, recipe.values() | {"features": features.name}
    differing = [key for key in (*type(recipe.method).model_fields, "features") if old[key] != new[key]] + [
        f"{table}.{name}"
        for table in ("sets", "estimators")
        for name in old[table].keys() & new[table].keys()
        if old[table][name] != new[table][name]
    ]
    if differing:
        raise AnxdbError(
            f"Experiment {experiment.name!r} was run with other settings ({', '.join(differing)}), and two "
            "methods cannot share one. Pass another --name, or first remove it with: anxdb experiment delete"
        )
    return recipe.changed(sets=old["sets"] | new["sets"], estimators=old["estimators"] | new["estimators"])


def _describing(
    recipe: ExperimentRecipe, features: FeatureRecipe, keys: Sequence[CellKey]
) -> ExperimentRecipe:
    """The recipe with its lists filled in from the grid."""
    cells = [key for key in keys if key.classifier != FINE_TUNED]
    trains, tests, combinations, classifiers = (
        list(dict.fromkeys(each)) for each in zip(*cells, strict=True)
    )
    return recipe.changed(
        features=features.name,
        train=list(map(pool_name, trains)),
        test=list(map(pool_name, tests)),
        feature_sets=combinations,
        classifiers=classifiers,
    )
