import shutil

import numpy as np
import pytest

import anxdb
from anxdb.simulation.signals import Body, simulate_beats, simulate_ecg, simulate_eda
from anxdb.study import Study


@pytest.fixture(scope="session")
def trained_template(simulated_template, tmp_path_factory, run):
    """A simulated study with the saved models `personal`, which needs a baseline, `heart` and `skin`."""
    study = Study(shutil.copytree(simulated_template, tmp_path_factory.mktemp("trained") / "study"))
    run(study, "run-experiment", "transfer", "--train", "A1", "--test", "A1", "--jobs", 1)
    run(study, "model", "save", "personal")
    grid = ["--feature-sets", "F1,F5", "--classifiers", "C1", "--jobs", 1]
    run(study, "run-experiment", "--train", "Ws", "--test", "Ws", *grid)
    run(study, "model", "save", "heart", "--feature-sets", "F1")
    run(study, "model", "save", "skin", "--feature-sets", "F5")
    return study.root


@pytest.fixture
def trained(trained_template, tmp_path):
    return Study(shutil.copytree(trained_template, tmp_path / "trained"))


@pytest.fixture(scope="session")
def models(trained_template):
    return {name: anxdb.load_model(name, trained_template) for name in ("personal", "heart", "skin")}


@pytest.fixture(scope="session")
def person():
    """Simulated ECG and EDA at 128 Hz, and RR intervals: four calm minutes, then two aroused ones."""
    rng, arousal = np.random.default_rng(3), np.repeat([0.0, 2.5], [240, 120])
    body = Body.draw(rng)
    beats_s = simulate_beats(body, arousal, rng)
    ecg, eda = simulate_ecg(body, beats_s, 360, 128, rng), simulate_eda(body, arousal, 128, rng)
    return {"ecg": ecg, "eda": eda, "rr": np.diff(beats_s) * 1000}


@pytest.fixture(scope="session")
def real(shared, tmp_path_factory, run):
    """The real cohorts after the transfer recipe, with the saved model `wrist`."""
    root = tmp_path_factory.mktemp("real") / "study"
    run(None, "init", root)
    study = Study(root)
    for name in ("interview", "speech", "resting", "workload"):
        run(study, "import", "cohort", shared / "data/cohorts" / name)
    run(study, "run-experiment", "transfer", "--jobs", 1)
    run(study, "model", "save", "wrist", "--train", "interview")
    return study
