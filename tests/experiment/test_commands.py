import json
import re
import subprocess
import sys

import pytest

ONE_PAIR = ["--train", "A1", "--test", "A1", "--feature-sets", "F1", "--jobs", 1]
OWN_RECIPE = """
train = ["A1"]
test = ["Ws"]
feature_sets = ["heart", "time"]
classifiers = ["bayes", "too-wide"]
selection = {}
[sets.heart]
features = ["MeanNN", "MedianNN", "F2"]
[estimators.bayes]
steps = [{ class = "sklearn.naive_bayes.GaussianNB" }]
[estimators.too-wide]
steps = [{ class = "sklearn.neighbors.KNeighborsClassifier", parameters = { n_neighbors = 9999 } }]
"""


def test_a_dry_run_counts_the_fits_and_changes_nothing(simulated, run):
    options = ["--train", "A1", "--feature-sets", "F1", "--classifiers", "C1,C3", "--jobs", 1]
    record = (simulated.root / "record.sqlite").read_bytes()
    assert "32 fits for 10 cells" in run(simulated, "run-experiment", *options, "--dry-run").stdout
    assert (simulated.root / "record.sqlite").read_bytes() == record
    assert "computed 10 cells with 32 fits" in run(simulated, "run-experiment", *options).stdout
    assert "0 fits" in run(simulated, "run-experiment", *options, "--dry-run").stdout


def test_a_variant_is_its_own_experiment_which_can_be_compared_and_deleted(extracted, run):
    honest = run(extracted, "run-experiment", *ONE_PAIR, "--classifiers", "C1")
    assert "simulated" in honest.stderr
    assert "optimistic" not in honest.stderr
    assert (
        "optimistic"
        in run(extracted, "run-experiment", *ONE_PAIR, "--classifiers", "C1", "--split", "window").stderr
    )

    aurocs = extracted.sql("from results").set_index("experiment").auroc
    for options in ([], ["--classifier", "c1"]):
        compared = run(
            extracted, "experiment", "compare", "default", "default-window", "--format", "json", *options
        )
        [row] = json.loads(compared.stdout)
        assert row["difference"] == pytest.approx(aurocs["default-window"] - aurocs["default"])

    run(extracted, "experiment", "delete", "default-window", input="n\n", status=1)
    run(extracted, "experiment", "delete", "default-window", "--yes")
    assert extracted.rows("select distinct experiment from predictions") == [{"experiment": "default"}]
    assert len(extracted.rows("from record.stored_files where collection = 'predictions'")) == 1


def test_a_recipe_adds_sets_and_estimators_and_one_that_fails_stops_no_other(extracted, run, tmp_path):
    (tmp_path / "mine.toml").write_text(OWN_RECIPE)
    result = run(extracted, "run-experiment", tmp_path / "mine.toml", "--jobs", 1)
    assert re.search(r"2 of the cells could not run: the classifier failed: .*n_neighbors", result.stderr)
    [model] = extracted.rows("select features from models where feature_sets = 'heart'")
    assert "MeanNN" in model["features"]
    assert "MedianNN" not in model["features"]
    assert extracted.rows("select distinct feature_sets from choices") == [{"feature_sets": "heart"}]

    (tmp_path / "mine.toml").write_text(run(extracted, "experiment", "show", "--recipe").stdout)
    assert "nothing to compute" in run(extracted, "run-experiment", tmp_path / "mine.toml").stdout


def test_the_paper_recipe_shares_people_chooses_on_test_and_fine_tunes(extracted, experiment):
    pair = {"train": ["A1"], "test": ["A2"], "features": "default", "feature_sets": ["F1+F3+F5"]}
    experiment(extracted, "paper", classifiers=["C1", "DNN"], undefined="impute", **pair)
    assert extracted.rows("select distinct shares_people, folds from results") == [
        {"shares_people": True, "folds": 1}
    ]
    assert extracted.rows("select distinct chosen_on from choices") == [{"chosen_on": "test"}]
    [tuned] = extracted.rows("from fine_tuning")
    assert tuned["test_windows"] == pytest.approx(0.15 * 12 * 21, abs=1)


def test_a_permutation_test_finds_a_simulated_effect(extracted, experiment, run):
    experiment(extracted, train=["A1"], test=["A1", "Ws"])
    assert "2 cells" in run(extracted, "experiment", "permute", status=1).stderr
    run(extracted, "experiment", "permute", "--test", "A1", "--permutations", 19, "--jobs", 1)
    [row] = extracted.rows("from permutation_tests")
    assert row["p_value"] <= 0.1
    assert row["permuted_auroc"] == pytest.approx(0.5, abs=0.15)


def test_a_run_with_nothing_to_do_loads_no_learning_library(extracted, run):
    arguments = ["run-experiment", *map(str, ONE_PAIR), "--classifiers", "C1"]
    run(extracted, *arguments)
    command = [sys.executable, "-X", "importtime", "-m", "anxdb", "-C", extracted.root, *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not re.search(r"\| +(sklearn|xgboost|numba|scipy)$", imports, re.MULTILINE)


def test_an_empty_study_is_told_what_it_lacks(study, run):
    assert "both a label and a recording" in run(study, "run-experiment", status=1).stderr
    assert "no experiments yet" in run(study, "experiment", "show", status=1).stderr
