"""What is stale, and that everything which shows a result says so."""

import io
import re

import pytest
from sklearn.linear_model import LogisticRegression

import anxdb
from anxdb import versions
from anxdb.bundled import PIPELINES
from anxdb.features import definitions
from anxdb.web.app import create_app
from tests.cohorts import FIRST_DAY
from tests.record.users import CODES

PLAIN_FILE = "pipelines/experiments/plain.toml"
CELLS = {"F1 C1", "F1 ridge", "pulse C1", "pulse ridge"}
FROM_RESULTS = {"results", "choices", "experiments", "saved_models", "reports"}
MARKED = ["features", "extractions", "results", "experiments", "saved_models"]
RETIME = "activity edit P2 speech --end 09:02:55"


class Console:
    """A browser that is signed in to the study's console."""

    def __init__(self, user):
        user("account add ra1", input="a long password")
        self.get = (browser := create_app(anxdb.open(user.root)).test_client()).get
        self._post = browser.post
        self.send("/sign-in", name="ra1", password="a long password")

    def send(self, path, **fields):
        token = re.search(r'name="csrf_token" value="(.+?)"', self.get("/sign-in").text)[1]
        response = self._post(path, data={"csrf_token": token, **fields})
        assert response.status_code == 303, response.text

    def overview(self, code):
        row = re.search(
            rf'<th scope="row"><a [^>]+>{code}</a>(.+?)</tr>', self.get("/participants").text, re.S
        )
        return re.findall(r'class="cell.+?>(.+?)<', row[1])[:3]


def raise_version(monkeypatch, known, name):
    monkeypatch.setitem(known, name, known[name] + 1)


def set_threshold(user, threshold):
    bundled = (PIPELINES / "protocols/paper.toml").read_text(encoding="utf-8")
    user.write(
        "pipelines/protocols/paper.toml", bundled.replace("threshold = 15", f"threshold = {threshold}")
    )


def states(user):
    return {row["experiment"]: row["state"] for row in user.rows("select experiment, state from experiments")}


def says_stale(text, tmp_path):
    return "stale" in text.replace(str(tmp_path), "").lower()


def test_labelling_a_baseline_makes_only_calibrated_results_stale(finished):
    finished("activity edit P1 baseline --label 0")
    assert states(finished) == {"calibrated": "stale", "plain": "finished"}


def test_an_edited_feature_recipe_takes_effect_before_any_extraction(finished):
    finished.write("pipelines/features/default.toml", 'description = "The same, in our words."')
    assert finished.stale() == set()
    finished.write("pipelines/features/default.toml", "shift = 30")
    assert finished.stale() == {"extractions", "descriptions", *FROM_RESULTS}
    assert finished.rows("from features") == []
    finished("extract")
    assert set(finished.column("select start_s from features")) == {0, 30}
    assert finished.stale() == {"descriptions", *FROM_RESULTS}


@pytest.mark.parametrize(
    ("old", "new", "affected", "command"),
    [
        ("C = 0.01", "C = 0.001", {"F1 ridge", "pulse ridge"}, "experiment resume plain"),
        ('"RMSSD"', '"pNN20"', {"pulse C1", "pulse ridge"}, "run-experiment plain"),
        ("resamples = 100", 'resamples = 100\nundefined = "drop"', CELLS, "experiment resume plain"),
    ],
    ids=["estimator", "set", "method"],
)
def test_an_edited_recipe_makes_just_its_cells_stale_until_they_are_rerun(
    finished, old, new, affected, command
):
    cells = """select feature_sets || ' ' || classifier as cell, cell_id, stale
        from results where experiment = 'plain'"""
    finished.rewrite(PLAIN_FILE, old, new)
    before = finished.rows(cells)
    assert {row["cell"] for row in before if row["stale"]} == affected
    finished(command)
    after = finished.rows(cells)
    assert {row["cell"] for row in after if not row["stale"]} == CELLS
    assert {row["cell"] for row in after if row in before} == CELLS - affected


@pytest.mark.parametrize(
    ("old", "new"),
    [('"RMSSD"', '"pNN20"'), ("[sets.", '[calibration]\nagainst = "baseline"\n[sets.')],
    ids=["set", "calibration"],
)
def test_a_recipe_edit_that_changes_the_windows_makes_their_description_stale(finished, old, new):
    finished.rewrite(PLAIN_FILE, old, new)
    assert finished.column("select distinct stale from feature_tests") == [True]
    finished("experiment resume plain")
    assert finished.rows("from feature_tests where not stale") == []


def test_a_comment_or_a_description_makes_nothing_stale(finished):
    finished.rewrite(PLAIN_FILE, '"Two sets and two classifiers."', '"Reworded."  # and commented')
    assert finished.stale() == set()


@pytest.mark.parametrize(
    ("part", "stale", "older"),
    [
        ("descriptions", {"descriptions", "reports"}, set()),
        ("learning", FROM_RESULTS, {"results", "experiments", "saved_models"}),
        ("features", {"extractions", *FROM_RESULTS}, set(MARKED)),
    ],
)
def test_what_older_code_made_stays_readable_and_is_marked(finished, monkeypatch, part, stale, older):
    raise_version(monkeypatch, versions.VERSIONS, part)
    marks = finished.tables(**{name: f"select distinct older_method from {name}" for name in MARKED})
    assert marks == {name: [{"older_method": name in older}] for name in MARKED}
    # Whether descriptions follow the other two parts is left open.
    assert stale <= finished.stale() <= stale | {"descriptions"}


def test_resuming_replaces_the_features_and_results_of_older_code(finished, monkeypatch):
    raise_version(monkeypatch, versions.VERSIONS, "features")
    finished("experiment resume calibrated")
    assert finished.tables(
        features="select older_method, count(*) as n from features group by all",
        results="select experiment, older_method from experiments",
    ) == {
        "features": [{"older_method": False, "n": 6 * (2 + 3 + 2)}],
        "results": [
            {"experiment": "calibrated", "older_method": False},
            {"experiment": "plain", "older_method": True},
        ],
    }


def test_a_model_whose_data_changed_still_scores_and_says_that_it_is_stale(finished, sheets, tmp_path):
    assert not says_stale(finished("model show heart"), tmp_path)
    assert not says_stale(finished("model export heart", tmp_path / "early.anxmodel"), tmp_path)
    finished(RETIME)
    assert says_stale(finished("model show heart"), tmp_path)
    assert says_stale(finished("model export heart", tmp_path / "late.anxmodel"), tmp_path)
    assert says_stale(finished("model show", tmp_path / "late.anxmodel"), tmp_path)
    assert says_stale(
        finished("predict heart --unit ms --out", tmp_path / "out", sheets / "rr0.csv"), tmp_path
    )
    assert re.search(r",0\.\d+", (tmp_path / "out/probability.csv").read_text())


def test_no_model_is_saved_from_the_results_of_older_code(finished, monkeypatch):
    raise_version(monkeypatch, versions.VERSIONS, "learning")
    assert "resume" in finished("model save late --experiment calibrated", status=1)
    assert finished.column("select model from saved_models") == ["heart"]


def test_no_model_is_saved_that_does_not_give_the_stored_predictions(finished, monkeypatch):
    fit = LogisticRegression.fit

    def fit_otherwise(self, X, y, sample_weight=None):
        return fit(self.set_params(C=0.001), X, y, sample_weight)

    monkeypatch.setattr(LogisticRegression, "fit", fit_otherwise)
    assert "predictions" in finished("model save late --experiment calibrated", status=1)
    assert finished.column("select model from saved_models") == ["heart"]


def test_a_model_loads_until_a_feature_that_it_reads_changes_its_meaning(finished, monkeypatch, tmp_path):
    finished("model export heart", path := tmp_path / "heart.anxmodel")
    for part in ("features", "learning"):
        raise_version(monkeypatch, versions.VERSIONS, part)
    raise_version(monkeypatch, definitions.FAMILY_VERSIONS, "responses")
    assert "MeanNN" in finished("model show", path)
    raise_version(monkeypatch, definitions.FAMILY_VERSIONS, "time")
    assert "time features" in finished("model show", path, status=1)


def test_a_correction_that_keeps_the_label_makes_only_the_report_stale(finished):
    table = finished.root / "report/plain/tables/table_04.csv"
    before = table.read_text(encoding="utf-8")
    assert "report/plain" not in finished("status")
    finished("paq edit P3 speech Q1=5 --reason misread")
    assert finished.stale() == {"reports"}
    assert "report/plain" in finished("status")
    finished("report plain --tables-only")
    assert table.read_text(encoding="utf-8") != before
    assert finished.rows("select experiment, stale from reports") == [{"experiment": "plain", "stale": False}]


def test_a_report_written_after_a_backup_is_not_current_once_that_is_restored(finished, tmp_path):
    finished("backup", tmp_path / "safe")
    finished("paq edit P3 speech Q1=5 --reason misread")
    finished("report plain --tables-only")
    finished("restore --yes", tmp_path / "safe")
    assert finished.rows("from reports where not stale") == []


def test_a_report_is_still_stale_once_its_experiment_is_resumed(finished):
    console = Console(finished)
    assert "Stale report" not in console.get("/experiments/2/report").text
    finished(RETIME)
    finished("experiment resume plain")
    assert finished.column("select stale from reports") == [True]
    assert "Stale report" in console.get("/experiments/2/report").text
    assert [each["stale_report"] for each in console.get("/experiments/states").json] == [False, True]


def test_a_report_is_stale_once_its_experiment_is_widened(finished):
    finished("run-experiment plain --classifiers C3")
    assert finished.stale() == {"reports"}


def test_an_experiment_does_not_inherit_the_report_of_a_deleted_namesake(finished):
    finished("experiment delete plain --yes")
    finished("run-experiment calibrated --name plain")
    assert finished.rows("select experiment, stale from reports") == [{"experiment": None, "stale": True}]
    console = Console(finished)
    assert "Write it again" not in console.get("/experiments").text
    assert console.get("/experiments/3/report").status_code == 404


def test_the_overview_takes_no_quality_from_a_stale_extraction(finished, sheets):
    def recording(code, signal):
        query = (
            f"select signal_file_id from signal_files where participant = '{code}' and signal = '{signal}'"
        )
        return finished.column(query)[0]

    finished(f"recording delete {recording('P2', 'eda')} --yes --reason 'wrong file'")
    finished("extract")
    console = Console(finished)
    assert console.overview("P1") == ["good"] * 3
    finished(f"exclude --recording {recording('P1', 'rr')} --reason 'wrong lead'")
    assert console.overview("P1") == ["ECG excluded"] * 3
    finished(f"exclude --recording {recording('P3', 'rr')} --seconds 110 170 --reason loose")
    assert console.overview("P3") == ["good", "not extracted", "good"]
    upload = (io.BytesIO((sheets / "eda1.csv").read_bytes()), "eda.csv")
    console.send("/participants/2/recordings", files=upload, rate="4", unit="uS", start=str(FIRST_DAY))
    assert console.overview("P2") == ["not extracted"] * 3


def test_a_threshold_that_flips_no_label_makes_only_the_report_stale(finished):
    assert "cut at 15" in (finished.root / "report/plain/tables/table_02.csv").read_text(encoding="utf-8")
    set_threshold(finished, 16)
    assert finished.stale() == {"reports"}


def test_a_threshold_that_would_flip_a_label_makes_results_stale_at_once(finished):
    set_threshold(finished, 17)
    assert finished.stale() >= FROM_RESULTS


@pytest.mark.parametrize(
    "command", ["paq add P2 baseline 1 2 4 4 3", "extract", "experiment resume calibrated"]
)
def test_a_changed_threshold_relabels_every_response(finished, command):
    set_threshold(finished, 17)
    finished(command)
    found = finished.tables(
        labels="select distinct score, label, threshold from paq_responses order by all",
        edits="""select before ->> 'threshold' as old, after ->> 'threshold' as new from audit_trail
            where table_name = 'questionnaires' and action = 'edit'""",
    )
    assert [tuple(row.values()) for row in found["labels"]] == [(11, 0, 17), (16, 0, 17), (19, 1, 17)]
    assert found["edits"] == [{"old": "15", "new": "17"}]


def test_a_reworded_questionnaire_shares_its_threshold_with_the_earlier_wording(finished):
    set_threshold(finished, 17)
    finished.rewrite("pipelines/protocols/paper.toml", "extreme nervousness", "very nervous")
    finished("paq add P2 baseline 1 2 4 4 3")
    assert finished.column("select label from paq_responses where score = 16") == [0, 0]


def test_a_feature_recipe_whose_name_differs_only_in_punctuation_is_refused(user):
    user.write("pipelines/features/my-fast.toml", "shift = 30")
    user("extract my-fast")
    user.write("pipelines/features/my_fast.toml", "shift = 10")
    assert "my-fast" in user("extract my_fast", status=1)
    assert user.column("select count(*) from features_my_fast") == [len(CODES) * (1 + 2 + 1)]
