"""Simulated studies whose truth is known, for `validity`.

A study is simulated as feature values, and then goes through the folds, classifiers, choice, intervals and
controls of a real one. Its truth is the AUROC of the models that it chose, on thousands of new people.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from anxdb.learning.choice import OVERALL, Candidate, choose
from anxdb.learning.evaluate import run_job
from anxdb.learning.folds import assign_people
from anxdb.learning.method import Method
from anxdb.learning.metrics import Scored, as_measured, mean_metrics, summarise
from anxdb.learning.model import FittedClassifier, fit_model
from anxdb.learning.results import CellResult, FoldResult
from anxdb.learning.trials import Target, TrainingJob
from anxdb.learning.verdict import give_verdict
from anxdb.learning.windows import LabelledWindows
from anxdb.statistics.confounds import ConfoundTest, Controls
from anxdb.statistics.intervals import CHANCE

# Which of eight features anxiety, or a confound, moves, in SDs between people.
MOVED = np.array([0.7, 0.7, 0, 0, 0.5, 0.5, 0, 0])
FEATURE_SETS = {"first": slice(0, 4), "second": slice(4, 8), "all": slice(0, 8)}
MODELS = list(product(FEATURE_SETS, ("C1", "C3", "C4")))
MODERATE_EFFECT, CLEAR_EFFECT = 1.0, 2.0
ACTIVITY_SD = 0.5
NEW_WINDOWS = 10_000
DESIGNS = ("within a dataset", "across, same people", "across, new people")

Model = tuple[str, str]
"""A feature set and a classifier."""


@dataclass(frozen=True)
class Simulated:
    """A dataset, with the value of each control for each of its windows."""

    windows: LabelledWindows
    controls: dict[str, np.ndarray]

    def driven_by(self, control: str, values: np.ndarray) -> "Simulated":
        """The dataset with these values of a control, which move the features as a clear effect would."""
        X = self.windows.X + CLEAR_EFFECT * np.outer(values / (2 * values.std()), MOVED)
        return Simulated(replace(self.windows, X=X), self.controls | {control: values})


@dataclass(frozen=True)
class Tested:
    """The chosen models' scores on one dataset, with its controls and the true AUROC."""

    folds: list[Scored]
    dependence: float
    controls: Controls
    truth: float

    def outcome(self) -> "Outcome":
        windows, summary = Scored.pool(self.folds), summarise(self.folds, self.dependence)
        test = ConfoundTest(windows.person, windows.anxious, self.controls)
        verdict = give_verdict(self.folds, self.dependence, test)
        low, high = summary["auroc_low"], summary["auroc_high"]
        is_yes = verdict.beats_chance and not verdict.confounds
        return Outcome(low <= self.truth <= high, high - low, verdict.beats_chance, is_yes)


class Outcome(NamedTuple):
    covers: bool
    width: float
    beats_chance: bool
    is_yes: bool


@dataclass(frozen=True)
class Population:
    """How a study's people and windows vary."""

    rng: np.random.Generator
    effect: float
    window_sd: float

    @classmethod
    def draw(cls, effect: float, *seed: int) -> "Population":
        rng = np.random.default_rng(seed)
        return cls(rng, effect, rng.choice([0.3, 0.7, 1.2]))

    def people(self, count: int, both_labels: bool) -> tuple[np.ndarray, np.ndarray]:
        """Each person's usual features, and the labels of their one or two activities, in order."""
        anxious = np.arange(count) < round(self.rng.choice([0.3, 0.5]) * count)
        first = self.rng.permutation(np.arange(count) % 2 == 0 if both_labels else anxious)
        labels = np.column_stack([first, ~first] if both_labels else [first])
        return self.rng.normal(size=(count, len(MOVED))), labels

    def dataset(self, usual: np.ndarray, labels: np.ndarray, first_person: int = 0) -> Simulated:
        """Five to nine windows of each activity, with controls that have nothing to do with them."""
        rng, anxious = self.rng, labels.ravel()
        activity = np.repeat(np.arange(len(anxious)), rng.integers(5, 10, len(anxious)))
        person, place = np.divmod(activity, labels.shape[1])
        start_s = 15 * (np.arange(len(activity)) - np.searchsorted(activity, activity))
        level = self.effect * np.outer(anxious, MOVED) + rng.normal(
            0, ACTIVITY_SD, (len(anxious), len(MOVED))
        )
        X = usual[person] + level[activity] + rng.normal(0, self.window_sd, (len(activity), len(MOVED)))
        controls = {
            "time order": 300.0 * place + start_s + rng.uniform(0, 60, len(usual))[person],
            "signal quality": rng.poisson(rng.exponential(0.5, len(usual))[person]) / 70,
            "signal loss": rng.binomial(9, 0.03, len(anxious))[activity] / 9,
            "age": rng.integers(18, 40, len(usual))[person].astype(float),
            "gender": rng.integers(2, size=len(usual))[person].astype(float),
        }
        keys = person + first_person, activity + rng.integers(2**40), 1000 * start_s
        return Simulated(LabelledWindows(X, anxious[activity], *keys), controls)

    def new_windows(self, like: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The features and labels of one window each of new people, in the proportions of some labels."""
        anxious = np.repeat(like, count // len(like) + 1)
        spread = np.sqrt(1 + ACTIVITY_SD**2 + self.window_sd**2)
        noise = self.rng.normal(0, spread, (len(anxious), len(MOVED)))
        return self.effect * np.outer(anxious, MOVED) + noise, anxious


def run_study(
    population: Population, models: Sequence[Model], train: Simulated, tests: Sequence[Simulated]
) -> list[Tested]:
    """Choose among the models for each fold of each test dataset."""
    method = Method()
    assignment = assign_people(train.windows.person, train.windows.anxious, method.folds, method.seed)

    def job(model: Model) -> TrainingJob:
        def narrowed(dataset: Simulated) -> LabelledWindows:
            return replace(dataset.windows, X=dataset.windows.X[:, FEATURE_SETS[model[0]]])

        targets = tuple(
            Target(
                narrowed(each), each is train, each.windows.person[0] in assignment, validate=len(models) > 1
            )
            for each in tests
        )
        return TrainingJob(narrowed(train), assignment, model[1], method, targets)

    @cache
    def fitted(model: Model, fold: int) -> FittedClassifier:
        return fit_model(jobs[model].train[jobs[model].row_folds != fold], model[1], method)

    def on_new_people(model: Model, fold: FoldResult, share: float) -> Scored:
        X, anxious = population.new_windows(fold.scored.anxious, round(share * NEW_WINDOWS))
        score = fitted(model, fold.fold).score(X[:, FEATURE_SETS[model[0]]])
        return Scored(np.arange(len(X)), anxious, score, score > 0.5)

    jobs, tested = {model: job(model) for model in models}, []
    for test, *cells in zip(tests, *(run_job(each).outcomes for each in jobs.values()), strict=True):
        picks, truth = _picks(dict(zip(models, cells, strict=True))), CHANCE
        if population.effect:
            new = [
                on_new_people(model, each, len(each.activity) / len(test.windows)) for model, each in picks
            ]
            truth = mean_metrics(as_measured(new))["auroc"]
        rows = np.concatenate(
            [np.flatnonzero(np.isin(test.windows.activity, each.activity)) for _, each in picks]
        )
        controls = {name: [values[rows]] for name, values in test.controls.items()}
        tested.append(
            Tested([each.scored for _, each in picks], cells[0].summary["fold_dependence"], controls, truth)
        )
    return tested


def _picks(cells: dict[Model, CellResult]) -> list[tuple[Model, FoldResult]]:
    by_fold = defaultdict(dict)
    for model, cell in cells.items():
        for each in cell.evaluations:
            inner = (cell.validation.get(each.fold, {}).get(name) or 0 for name in Candidate._fields[2:])
            by_fold[each.fold][Candidate(*model, *inner)] = model, each
    return [rivals[choose(rivals, falls_back=True)[OVERALL]] for rivals in by_fold.values()]


def plain_study(people: int, both_labels: bool, effect: float, seed: int) -> list[Tested]:
    """A choice between two models, in each of `DESIGNS`. People may swap labels in a second dataset."""
    population = Population.draw(effect, people, both_labels, effect > 0, seed)
    usual, labels = population.people(people, both_labels)
    later, swapped = labels.copy(), population.rng.random(people) < population.rng.choice([0.1, 0.5, 1])
    later[swapped] = population.rng.permutation(labels[swapped])
    train, same = population.dataset(usual, labels), population.dataset(usual, later)
    new = population.dataset(*population.people(people, both_labels), first_person=people)
    models = [MODELS[each] for each in population.rng.choice(len(MODELS), 2, replace=False)]
    return run_study(population, models, train, [train, same, new])


def _task_last(share: float) -> Callable[[Population, int, int], Simulated]:
    def dataset(population: Population, people: int, first_person: int) -> Simulated:
        last = np.arange(people) < share * people
        usual, _ = population.people(people, both_labels=True)
        made = population.dataset(usual, np.column_stack([~last, last]), first_person)
        return made.driven_by("time order", made.controls["time order"])

    return dataset


def _between_people(control: str, draw: Callable) -> Callable[[Population, int, int], Simulated]:
    def dataset(population: Population, people: int, first_person: int) -> Simulated:
        usual, labels = population.people(people, both_labels=False)
        made = population.dataset(usual, labels, first_person)
        values = draw(population.rng, labels.ravel()).astype(float)
        return made.driven_by(control, values[made.windows.person - first_person])

    return dataset


def _unconfounded(population: Population, people: int, first_person: int) -> Simulated:
    return population.dataset(*population.people(people, both_labels=False), first_person)


_UNBALANCED_SEX = _between_people(
    "gender", lambda rng, anxious: rng.random(len(anxious)) < 0.2 + 0.6 * anxious
)
_FAULTY_DEVICE = _between_people("signal quality", lambda rng, anxious: rng.normal(0.04 * anxious, 0.005))
# Each scenario's true effect, and what makes its datasets.
SCENARIOS = {
    "drift, with the task last": (0, _task_last(1)),
    "drift, with the task last for 80%": (0, _task_last(0.8)),
    "features follow sex, 80% of a class is female": (0, _UNBALANCED_SEX),
    "features follow age, one class is older": (
        0,
        _between_people("age", lambda rng, anxious: rng.normal(anxious)),
    ),
    "one class's device misses beats": (0, _FAULTY_DEVICE),
    "a clear effect, no confound": (CLEAR_EFFECT, _unconfounded),
    "a clear effect beside unbalanced sex": (CLEAR_EFFECT, _UNBALANCED_SEX),
}


def confounded_study(scenario: str, people: int, seed: int) -> list[Tested]:
    """One model, within a dataset and on new people who have the same confound."""
    effect, dataset = SCENARIOS[scenario]
    population = Population.draw(effect, people, list(SCENARIOS).index(scenario), seed)
    train = dataset(population, people, 0)
    return run_study(population, [("all", "C1")], train, [train, dataset(population, people, people)])
