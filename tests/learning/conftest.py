import numpy as np
import pytest

from anxdb.learning.folds import assign_people
from anxdb.learning.method import Method
from anxdb.learning.trials import Target, TrainingJob
from anxdb.learning.windows import LabelledWindows


@pytest.fixture
def cohort():
    """Simulated windows: one label a person, and people who differ far more than their own windows do."""

    def make(people=30, effect=0.0, seed=0, windows=8, features=4, first_person=1):
        generator = np.random.default_rng(seed)
        who = np.repeat(np.arange(people), windows)
        anxious = generator.permutation(np.arange(people) % 5 < 2)[who]
        X = generator.normal(size=(people, features))[who] + effect * anxious[:, None]
        X += generator.normal(scale=0.2, size=X.shape)
        person = who + first_person
        return LabelledWindows(
            X, anxious, person, person + 1000 * seed, np.tile(np.arange(windows) * 15_000, people)
        )

    return make


@pytest.fixture
def job():
    """A job that tests on each of `tests`, or else within `train`."""

    def make(train, *tests, classifier="C1", validate=False, assignment=None, **settings):
        method = Method.checked({"resamples": 100, "dnn_epochs": 3, **settings}, "test")
        targets = tuple(
            Target(test, test is train, bool(np.isin(test.person, train.person).any()), validate=validate)
            for test in tests or [train]
        )
        assignment = assignment or assign_people(train.person, train.anxious, method.folds, method.seed)
        return TrainingJob(train, assignment, classifier, method, targets)

    return make
