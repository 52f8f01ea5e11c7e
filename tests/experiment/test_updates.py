import pytest
from sqlalchemy import select

from anxdb.db.tables.activities import Activity
from anxdb.errors import AnxdbError
from anxdb.stages.experiment import compute

PAIRS = {"train": ["A1", "APD"], "test": ["A1", "APD"]}


def flip_a_label(study, dataset):
    [row] = study.rows("from dataset_activities where dataset = ? limit 1", [dataset])
    with study.write() as db:
        db.scalar(select(Activity).where(Activity.id == row["activity_id"])).stated_label = 1 - row["label"]


def test_a_second_run_computes_nothing_and_a_wider_one_only_what_is_new(extracted, experiment):
    within = {"train": ["A1"], "test": ["A1"]}
    assert experiment(extracted, **within).fits == 5
    assert experiment(extracted, **within).fits == 0
    assert extracted.rows("select distinct chosen_on from choices") == [{"chosen_on": "declared"}]
    models = extracted.rows("from models")

    # C3's five models, and ten for each classifier now that there is a choice to make.
    assert experiment(extracted, classifiers=["C1", "C3"], **within).fits == 5 + 10 + 10
    assert extracted.rows("from models")[:5] == models
    experiment(extracted, name="at once", classifiers=["C1", "C3"], **within)
    query = "select * exclude (experiment, experiment_id, choice_id) from choices where experiment = ?"
    assert extracted.rows(query, ["default"]) == extracted.rows(query, ["at once"])


def test_a_corrected_label_makes_exactly_its_results_stale(extracted, experiment, run):
    experiment(extracted, **PAIRS)
    flip_a_label(extracted, "APD")
    assert extracted.rows("select train, test from results where not stale") == [
        {"train": "A1", "test": "A1"}
    ]
    assert "stale" in run(extracted, "experiment", "list").stdout

    assert "computed 3 cells" in run(extracted, "experiment", "resume", "--jobs", 1).stdout
    assert extracted.rows("select state from experiments") == [{"state": "finished"}]
    assert not extracted.rows(
        "from predictions p join activities a using (activity_id) where p.label <> a.label"
    )
    assert len(extracted.rows("from models where train = 'A1'")) == 5 + 1
    assert not extracted.rows("from models anti join evaluations using (model_id)")


def test_a_test_cohorts_labels_change_no_choice_of_model(extracted, experiment):
    grid = {"train": ["A1"], "test": ["A3", "APD"], "feature_sets": ["F1", "F2", "F5"], "threshold": "tuned"}
    query = """
        select c.test, c.overall, p.fold, p.feature_sets, model_id, threshold, validation_auroc
        from choices c join picks p using (choice_id) join evaluations using (evaluation_id) order by all
    """
    experiment(extracted, **grid)
    before = extracted.rows(query)
    flip_a_label(extracted, "APD")
    flip_a_label(extracted, "A3")
    assert experiment(extracted, **grid).cells == 6
    assert extracted.rows(query) == before != []


def test_an_interrupted_run_keeps_what_it_finished(extracted, experiment, monkeypatch, run):
    def fail_on_the_second(job, done=[], work_on=compute.work_on):  # noqa: B006
        if done:
            raise KeyboardInterrupt
        done.append(job)
        return work_on(job)

    with monkeypatch.context() as patch:
        patch.setattr(compute, "work_on", fail_on_the_second)
        with pytest.raises(KeyboardInterrupt):
            experiment(extracted, **PAIRS)
    assert extracted.rows("select state, cells from experiments") == [{"state": "interrupted", "cells": 2}]
    assert "2 cells were already up to date" in run(extracted, "experiment", "resume", "--jobs", 1).stdout
    assert len(extracted.rows("from choices where overall")) == 4
    run(extracted, "check")


def test_two_methods_cannot_share_an_experiment(extracted, experiment):
    experiment(extracted, train=["A1"], test=["A1"])
    with pytest.raises(AnxdbError, match=r"other settings \(split\)"):
        experiment(extracted, split="window")
    assert extracted.rows("select state, cells from experiments") == [{"state": "finished", "cells": 1}]


def test_an_edited_feature_recipe_makes_results_stale(extracted, experiment, run):
    experiment(extracted, train=["APD"], test=["APD"])
    folder = extracted.root / "pipelines" / "features"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "default.toml").write_text("shift = 60")
    run(extracted, "extract")
    assert extracted.rows("select stale from results") == [{"stale": True}]
    run(extracted, "experiment", "resume")
    assert extracted.rows("select stale, test_windows from results") == [
        {"stale": False, "test_windows": 6 * 3}
    ]
