import shutil

import pyarrow.parquet as pq
import pytest

import anxdb
from anxdb.admin import withdrawal
from tests.databases import contents

CODE = "Zebra-42"
EXPERIMENT = "run-experiment --train A1 --test A1 --test Ws --feature-sets F1 --classifiers C1 --jobs 1"
PERSONAL = ["participants", "activities", "paq_answers", "signal_files", "features", "predictions"]


@pytest.fixture(scope="module")
def analysed_template(simulated_template, tmp_path_factory, run):
    study = anxdb.open(shutil.copytree(simulated_template, tmp_path_factory.mktemp("analysed") / "study"))
    run(
        study,
        "participant",
        "edit",
        "P001",
        "--code",
        CODE,
        "--person",
        "okapi",
        "--home-location",
        "Timbuktu",
    )
    run(study, "participant", "edit", "W001", "--person", "Okapi")
    run(study, "paq", "edit", CODE, "speech", "Q1=5", "--reason", "trembling hand")
    run(study, "session", "note", "S001", f"{CODE.lower()} knocked the table")
    run(study, "session", "edit", "S001", "--code", f"with_{CODE}")
    run(study, "exclude", "--recording", 3, "--seconds", 1, 2, "--reason", f"bumped by {CODE}")
    run(study, "extract")
    run(study, "recording", "edit", 1, "--clock-offset", 1)
    run(study, *EXPERIMENT.split())
    return study.root


@pytest.fixture
def analysed(analysed_template, tmp_path):
    return anxdb.open(shutil.copytree(analysed_template, tmp_path / "study"))


def others(study):
    where = f"where participant not in ('{CODE}', 'W001') order by all"
    return [study.sql(f"from {name} {where}").drop(columns="session", errors="ignore") for name in PERSONAL]


def assert_erased(study, activity_ids=()):
    everything = repr(contents(study)).lower().encode()
    for path in study.root.rglob("*"):
        if path.suffix == ".parquet" and "activity_id" in pq.read_schema(path).names:
            assert not set(pq.read_table(path)["activity_id"].to_pylist()) & set(activity_ids), path
        elif path.is_file() and path.suffix != ".parquet":
            everything += path.read_bytes().lower()
    for secret in (CODE, "okapi", "Timbuktu", "trembling"):
        assert secret.lower().encode() not in everything


def test_nothing_of_the_person_remains_and_no_one_else_changes(analysed, run, on_each_database):
    study = on_each_database(analysed)
    theirs = f"where participant in ('{CODE}', 'W001')"
    activity_ids = list(study.sql(f"from activities {theirs}")["activity_id"])
    signals = [study.root / path for path in study.sql(f"from signal_files {theirs}")["path"]]
    before = others(study)
    assert "W001 in cohort wesad" in run(study, "withdraw", CODE, "--yes").output
    assert_erased(study, activity_ids)
    assert len(signals) == 4
    assert not any(path.exists() for path in signals)
    assert all(old.equals(new) for old, new in zip(before, others(study), strict=True))
    assert study.rows("select state from experiments") == [{"state": "stale"}]
    run(study, "check")
    run(study, *EXPERIMENT.split())
    assert study.rows("select state, max(train_people) as n from experiments, results group by all") == [
        {"state": "finished", "n": 11}
    ]


def test_declining_erases_nothing(analysed, run):
    assert "6  activities" in run(analysed, "withdraw", CODE, input="n\n", status=1).output
    assert CODE in set(analysed.sql("from participants")["participant"])


def test_neither_an_old_sheet_nor_a_backup_brings_them_back(analysed, run, tmp_path):
    run(analysed, "backup", tmp_path / "safe")
    assert (
        f"Will still hold them: backup {tmp_path / 'safe'}" in run(analysed, "withdraw", CODE, "--yes").output
    )
    (tmp_path / "old.csv").write_text(f"participant,person\n{CODE.upper()},\nX1,okapi\nX2,\n")
    run(analysed, "import", "participants", tmp_path / "old.csv")
    assert set(analysed.sql("from participants where participant like 'X%'")["participant"]) == {"X2"}
    (analysed.root / "record.sqlite").unlink()
    run(analysed, "restore", tmp_path / "safe", "--yes")
    assert_erased(analysed)
    assert "has withdrawn" in run(analysed, "participant", "add", CODE, status=1).output
    run(analysed, "check")


def test_an_interrupted_withdrawal_is_noticed_and_finished(analysed, run, monkeypatch):
    signal = analysed.root / analysed.rows("from signal_files")[0]["path"]
    with monkeypatch.context() as stopped:
        stopped.setattr(withdrawal, "finish_withdrawals", lambda study: None)
        run(analysed, "withdraw", CODE, "--yes")
    assert "withdrawal was stopped" in run(analysed, "check", status=1).output
    run(analysed, "check", "--mend")
    assert not signal.exists()
    assert "already been erased" in run(analysed, "withdraw", CODE).output


def test_a_namesake_in_another_cohort_is_left_alone(lab, run):
    run(lab, "participant", "add", "P01", "--cohort", "other")
    run(lab, "session", "note", "S001", "P01 coughed")
    run(lab, "withdraw", "P01", "--cohort", "other", "--yes")
    assert lab.rows("select text from notes") == [{"text": "P01 coughed"}]


def test_an_earlier_code_is_withdrawn_too(lab, run, tmp_path):
    run(lab, "session", "note", "S001", "P01 coughed")
    run(lab, "backup", tmp_path / "safe")
    run(lab, "participant", "edit", "P01", "--code", "P001")
    run(lab, "withdraw", "P001", "--yes")
    assert lab.rows("select text from notes") == [{"text": "[withdrawn] coughed"}]
    run(lab, "restore", tmp_path / "safe", "--yes")
    assert list(lab.sql("from participants")["participant"]) == ["P02", "P03"]


@pytest.mark.parametrize("collection", ["features", "predictions"])
def test_a_damaged_derived_file_is_rebuilt(analysed, run, collection):
    query = "select train, test, auroc, (select avg(score) from predictions) from results order by all"
    before = analysed.sql(query), analysed.sql("from features order by all")
    for path in (analysed.root / "store" / collection).rglob("*.parquet"):
        path.write_bytes(b"x")
    assert "check --mend" in run(analysed, "check", status=1).output
    if collection == "predictions":
        assert "check --mend" in run(analysed, "withdraw", CODE, "--yes", status=1).output
    run(analysed, "check", "--mend")
    run(analysed, *EXPERIMENT.split())
    assert analysed.sql(query).round(9).equals(before[0].round(9))
    assert analysed.sql("from features order by all").equals(before[1])
