import json
import shutil

import numpy as np
import pytest
from sklearn import metrics

from anxdb.learning.evaluate import refit
from anxdb.stages.experiment.cells import CellFilter, open_cell
from anxdb.study import Study

GRID = {
    "train": ["A1"],
    "test": ["A1", "A3", "Ws"],
    "feature_sets": ["F1", "F5"],
    "classifiers": ["C1", "C2"],
}


@pytest.fixture(scope="module")
def finished(extracted_template, tmp_path_factory, experiment):
    study = Study(shutil.copytree(extracted_template, tmp_path_factory.mktemp("finished") / "study"))
    experiment(study, threshold="tuned", **GRID)
    return study


def test_metrics_equal_scikit_learns_on_the_stored_predictions(finished):
    stored = finished.sql("from evaluations").set_index("evaluation_id")
    for key, fold in finished.sql("from predictions").groupby("evaluation_id"):
        row = stored.loc[key]
        counts = metrics.confusion_matrix(fold.label, fold.predicted, labels=[0, 1]).ravel().tolist()
        assert counts == [row.true_negatives, row.false_positives, row.false_negatives, row.true_positives]
        if fold.label.nunique() == 2:
            assert row.auroc == pytest.approx(metrics.roc_auc_score(fold.label, fold.score))
    results = finished.sql("from results").set_index("cell_id")
    averaged = results[~results.pooled]
    assert 0 < len(averaged) < len(results)
    for name in ("auroc", "recall_anxious", "recall_non_anxious", "accuracy", "precision", "f1"):
        means = stored.groupby("cell_id")[name].mean()[averaged.index]
        assert averaged[name].to_dict() == pytest.approx(means.to_dict())
    for key, windows in finished.sql("from predictions").groupby("cell_id"):
        assert results.pooled[key] == (windows.groupby("fold").label.nunique() == 1).any()
        if results.pooled[key]:
            assert results.auroc[key] == pytest.approx(metrics.roc_auc_score(windows.label, windows.score))


def test_each_window_is_scored_once_by_a_model_that_never_saw_its_person(finished):
    [row] = finished.rows("""
        select count(*) as scored, count(distinct (cell_id, activity_id, start_s)) as windows,
            count(distinct (person_id, fold)) as places, count(distinct person_id) as people
        from predictions where test <> 'Ws'
    """)
    assert row["scored"] == row["windows"] == 4 * 12 * (7 + 9)
    assert row["places"] == row["people"] == 12
    assert not finished.sql("from results").shares_people.any()


def test_models_are_shared_between_test_sets(finished):
    assert finished.rows("select count(*) as models, max(people) as people from models") == [
        {"models": 4 * (5 + 1), "people": 12}
    ]


def test_a_choice_follows_the_papers_rule_on_validation_metrics(finished):
    expected = finished.rows("""
        select evaluation_id from (
            from evaluations where validation_recall_non_anxious >= 0.5
            qualify 1 = row_number() over (
                partition by test, fold, feature_sets
                order by validation_recall_anxious desc, validation_auroc desc, classifier)
        )
        qualify 1 = row_number() over (
            partition by test, fold order by validation_auroc desc, validation_recall_anxious desc,
                feature_sets)
        order by all
    """)
    taken = "select evaluation_id from picks join choices using (choice_id) where overall order by all"
    assert finished.rows(taken) == expected != []
    means = finished.sql("""
        select any_value(c.auroc) as stored, avg(v.auroc) as mean
        from choices c join picks using (choice_id) join evaluations v using (evaluation_id)
        where not pooled group by choice_id
    """)
    assert means.stored.tolist() == pytest.approx(means["mean"].tolist())


def test_a_simulated_effect_is_found_and_carries_to_another_cohort(finished):
    chosen = finished.sql("from choices where overall").set_index("test")
    assert (chosen.chosen_on == "training-people").all()
    assert chosen.auroc.min() > 0.75
    assert chosen.auroc_low["Ws"] > 0.5


def test_an_experiment_records_how_it_was_made(finished):
    [row] = finished.rows("from experiments")
    recipe = json.loads(row["recipe"])
    assert (row["state"], row["cells"], recipe["threshold"], recipe["folds"]) == ("finished", 12, "tuned", 5)
    assert {"scikit-learn", "xgboost", "anxdb"} <= json.loads(row["versions"]).keys()
    totals = finished.sql("select sum(importance) as total from importances group by cell_id").total
    assert totals.tolist() == pytest.approx([1, 1])


@pytest.mark.parametrize(("test", "fold"), [("Ws", 0), ("A3", 2)])
def test_a_refitted_model_gives_its_stored_scores_and_threshold(finished, test, fold):
    opened = open_cell(finished, None, CellFilter("a1", test, "f5", "c2"))
    model = refit(opened.job, fold)
    stored = finished.sql(
        """from predictions p join evaluations using (evaluation_id)
        join features using (activity_id, start_s)
        where p.cell_id = ? and p.fold = ?""",
        [opened.cell.id, fold],
    )
    scores = model.score(stored[list(opened.columns)].to_numpy(float, na_value=np.nan))
    assert scores.tolist() == stored.score.tolist()
    assert set(stored.threshold) == {model.decision.threshold}


def test_two_jobs_give_the_same_rows_as_one(finished, extracted, experiment):
    experiment(extracted, jobs=2, threshold="tuned", **GRID)
    for relation in ("results", "models", "evaluations", "choices", "predictions"):
        query = f"from {relation} order by all"
        assert extracted.sql(query).equals(finished.sql(query))
