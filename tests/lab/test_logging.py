import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import anxdb
from anxdb import AnxdbError
from anxdb.bundled import PIPELINES
from anxdb.lab.activities import find_activity, log_activity
from anxdb.lab.participants import enrol, find_participant
from anxdb.lab.responses import record_response
from tests.databases import contents

rolled_back = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def scored(study):
    return [tuple(row.values()) for row in study.rows("select score, label from paq_responses")]


def test_q2_is_reversed_and_stored_as_given(lab, run, on_each_database):
    lab = on_each_database(lab)
    run(lab, "paq", "add", "P01", "speech", 1, 1, 1, 1, 1)
    assert lab.rows("select q2, score from paq_responses") == [{"q2": 1, "score": 9}]


@pytest.mark.parametrize(("answers", "expected"), [("3 3 3 3 3", (15, 1)), ("3,4,3,3,3", (14, 0))])
def test_fifteen_is_anxious(lab, run, answers, expected):
    run(lab, "paq", "add", "p01", "Speech", answers)
    assert scored(lab) == [expected]


def test_an_incomplete_paq_has_no_label(lab, run, on_each_database):
    lab = on_each_database(lab)
    assert "lacks Q5" in run(lab, "paq", "add", "P01", "speech", 5, 1, 5, 5, "-").output
    assert scored(lab) == [(None, None)]
    run(lab, "paq", "add", "P01", "speech", "Q5=1")
    assert scored(lab) == [(21, 1)]


@rolled_back
@given(st.lists(st.integers(1, 5), min_size=5, max_size=5))
def test_the_score_follows_the_paper(lab, answers):
    with lab.write() as db:
        activity = find_activity(db, find_participant(db, "P01"), "speech")
        response = record_response(db, activity, {f"Q{n}": value for n, value in enumerate(answers, 1)})
        expected = answers[0] + (6 - answers[1]) + sum(answers[2:])
        assert (response.score, activity.label) == (expected, expected >= 15)
        db.rollback()


@rolled_back
@given(st.integers(-300, 300), st.integers(1, 300))
def test_an_activity_is_refused_exactly_when_it_overlaps(lab, offset_s, length_s):
    start = datetime(2026, 3, 2, 10, 5, tzinfo=UTC) + timedelta(seconds=offset_s)
    with lab.write() as db:
        try:
            log_activity(
                db, find_participant(db, "P01"), "rest", None, start, start + timedelta(seconds=length_s)
            )
            refused = False
        except AnxdbError:
            refused = True
        db.rollback()
    assert refused == bool(set(range(offset_s, offset_s + length_s)) & set(range(150)))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("paq add P01 speech 3 3 7 3 3", "Q3 is 7, but the PAQ runs from 1 to 5"),
        ("paq add P01 speech 3 3", "has 5 questions"),
        ("paq add P01 speech Q9=3", "no question Q9"),
        ("paq add P01 speech 3 3 x 3 3", "Q3 is 'x'"),
        ("paq add P01 speach 3 3 3 3 3", "Choose from speech"),
        ("paq add P99 speech 3 3 3 3 3", "no participant 'P99'"),
        ("activity add P02 speech --start 2026-03-02T10:05 --end 10:04", "not after its start"),
        ("activity add P01 interview --start 2026-03-02T10:07 --end 10:10", "overlaps their speech"),
        ("activity add P01 speech --start 2026-03-02T10:05 --end 10:08", "already logged"),
        ("activity stop P01", "nothing running"),
        ("participant add p01", "already has a participant P01"),
        ("participant add P04 --age 200", "from 0 to 120"),
        ("session seat S001 P01 --seat P2", "not free"),
        ("session seat S001 P01 --remove", "has activities"),
        ("session add P01 P99", "no participant 'P99'"),
        ("import activities nowhere.csv", "nowhere.csv"),
        ("exclude --recording 9 --reason x", "no recording 9"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(lab, run, command, message):
    before = (lab.root / "record.sqlite").read_bytes()
    (line,) = run(lab, *command.split(), status=1).output.splitlines()
    assert message in line
    assert (lab.root / "record.sqlite").read_bytes() == before


def test_a_session_seats_three(lab, run):
    run(lab, "participant", "add", "P04")
    assert "has its 3 participants" in run(lab, "session", "seat", "S001", "P04", status=1).output


def test_a_group_starts_and_stops_at_one_instant(lab, run):
    run(lab, "activity", "start", "P01", "P02", "P03", "discussion")
    assert "Stop that first" in run(lab, "activity", "start", "P02", "interview", status=1).output
    assert "still running" in run(lab, "session", "edit", "S001", "--close", status=1).output
    run(lab, "activity", "stop", "P01", "P02", "P03")
    spans = lab.rows(
        "select count(*) as n from activities where activity = 'discussion' group by started_at, ended_at"
    )
    assert spans == [{"n": 3}]


def test_a_repeated_task_must_be_told_apart(lab, run):
    run(lab, "activity", "add", "P01", "speech", "--start", "2026-03-02 11:00", "--end", "11:02")
    assert "repeat 2" in run(lab, "paq", "add", "P01", "speech", "3 3 3 3 3", status=1).output
    run(lab, "paq", "add", "P01", "speech", "3 3 3 3 3", "--repeat", 2)
    assert lab.rows("select repeat from activities where label = 1") == [{"repeat": 2}]


def test_typed_times_are_in_the_studys_zone(tmp_path, run):
    study = anxdb.create(tmp_path / "s", "Asia/Kolkata")
    run(study, "participant", "add", "P01")
    run(study, "activity", "add", "P01", "speech", "--start", "2026-03-02 10:00", "--end", "10:02")
    assert study.rows("from activities")[0]["started_at"] == datetime(2026, 3, 2, 4, 30, tzinfo=UTC)


def test_a_correction_is_in_the_audit_trail(lab, run, on_each_database):
    lab = on_each_database(lab)
    run(lab, "paq", "add", "P01", "speech", "3 3 3 3 3")
    assert "paq edit" in run(lab, "paq", "add", "P01", "speech", "Q3=2", status=1).output
    run(lab, "paq", "edit", "P01", "speech", "Q3=2", "--reason", "misread", env={"ANXDB_USER": "ra1"})
    event = lab.rows("from audit_trail")[-1]
    assert (event["actor"], event["participant"], event["reason"]) == ("ra1", "P01", "misread")
    assert (json.loads(event["before"]), json.loads(event["after"])) == ({"value": 3}, {"value": 2})
    assert scored(lab) == [(14, 0)]


def test_enrolling_again_changes_nothing(lab):
    before = contents(lab)
    with lab.write() as db:
        enrol(db, find_participant(db, "P01").cohort, " p01 ")
    assert contents(lab) == before


def test_an_edited_questionnaire_is_a_new_version_whose_threshold_holds_for_all(study, run):
    recipe = study.root / "pipelines/protocols/mine.toml"
    recipe.parent.mkdir(parents=True, exist_ok=True)
    text = """
        activities = [{name = "Maths", minutes = 4}]
        questionnaire = {name = "SUDS", threshold = 50, items = [{code="s", text="?", low=0, high=100}]}
    """
    for code, threshold in (("P01", "50"), ("P02", "70")):
        recipe.write_text(text.replace("50", threshold))
        run(study, "participant", "add", code)
        run(study, "session", "add", code, "--protocol", "mine")
        run(study, "activity", "add", code, "maths")
        run(study, "paq", "add", code, "maths", 60)
    assert study.rows("select version, label from paq_responses") == [
        {"version": 1, "label": 0},
        {"version": 2, "label": 0},
    ]
    assert study.rows("select people from datasets where dataset = 'maths'") == [{"people": 2}]


def test_a_protocols_new_activity_joins_its_dataset(lab, run):
    recipe = lab.root / "pipelines/protocols/longer.toml"
    recipe.parent.mkdir(parents=True, exist_ok=True)
    paper = (PIPELINES / "protocols/paper.toml").read_text()
    recipe.write_text(paper + '[[activities]]\nname = "toast"\nminutes = 2\ndataset = "A1"')
    run(lab, "session", "add", "--protocol", "longer")
    run(lab, "activity", "add", "P02", "toast", "--label", 1)
    assert lab.rows("select dataset, activity from dataset_activities") == [
        {"dataset": "A1", "activity": "toast"}
    ]


def test_a_time_alone_is_on_the_sessions_day(simulated, run):
    run(
        simulated,
        "activity",
        "add",
        "P001",
        "toast",
        "--session",
        "S001",
        "--start",
        "11:00",
        "--end",
        "11:02",
    )
    assert simulated.rows("from activities")[-1]["started_at"] == datetime(2025, 1, 6, 11, tzinfo=UTC)


def test_a_misspelt_recipe_key_is_named(study, run):
    recipe = study.root / "pipelines/protocols/paper.toml"
    recipe.parent.mkdir(parents=True, exist_ok=True)
    recipe.write_text('activities = [{name = "a", minuets = 4}]')
    assert "activities.0.minuets: there is no such setting" in run(study, "session", "add", status=1).output
