"""Random edits of every kind. What is not stale equals a fresh computation, and just who withdrew is gone.

The suite takes a few seeded steps. For a long run, set $ANXDB_TEST_EXAMPLES to the number of sequences:
each takes up to a minute.
"""

import os
import shutil
from datetime import timedelta
from itertools import count
from unicodedata import normalize

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import anxdb
from anxdb.bundled import PIPELINES
from tests.cohorts import FIRST_DAY, TASKS, signals
from tests.record.users import CALIBRATED, PLAIN, files_in, raw_tables

LONG_RUN = int(os.environ.get("ANXDB_TEST_EXAMPLES", 0))
# Who each link means.
LINKS = {"ÖZ": "Oz", "öz": "Oz", normalize("NFD", "Öz"): "Oz", "okapi": "Okapi", "none": None, "": None}
EXPERIMENTS = ["calibrated", "plain"]
PROTOCOL = (PIPELINES / "protocols/paper.toml").read_text(encoding="utf-8")
RECIPES = [
    *(("features/default", each) for each in ("shift = 30", "window = 45", "correct_beats = false", "")),
    *(("protocols/paper", PROTOCOL.replace("= 15", f"= {each}")) for each in (17, 12, 15)),
    ("experiments/plain", PLAIN.replace("C = 0.01", "C = 0.0001")),
    ("experiments/plain", PLAIN.replace("RMSSD", "scl_mean")),
    ("experiments/plain", PLAIN.replace('"balanced"', '"none"')),
    ("experiments/plain", f"# A comment\n{PLAIN}"),
    ("experiments/calibrated", f"{CALIBRATED}log = true"),
    ("experiments/calibrated", f'{CALIBRATED}baseline_activity = "discussion"'),
    ("experiments/calibrated", CALIBRATED.replace('"baseline"', '"other-activities"')),
]
CURRENT = {
    "extracted": "select activity_id from extractions where not stale",
    "features": "select * exclude (label) from features",
    "results": "select * exclude (cell_id, experiment_id) from results where not stale",
    "choices": "select * exclude (choice_id, experiment_id) from choices where not stale",
    "predictions": """select p.* exclude (evaluation_id, cell_id, model_id, experiment_id)
        from predictions p join results r using (cell_id) where not r.stale""",
    "feature_tests": "from feature_tests where not stale",
    "models": "select model from saved_models where not stale",
    "reports": "select location from reports where not stale",
}
SAVE_MODEL = "model save heart --experiment plain --feature-sets F1 --classifier C1"

places = st.integers(0, 59)
tasks = st.sampled_from(list(TASKS))


def pick(items, place):
    return items[place % len(items)]


def people(root):
    """Enrolments by age, which is what tells them apart here: no edit changes it, and no two share it."""
    tables = raw_tables(root)
    cohorts = {row["id"]: row["name"] for row in tables["cohorts"]}
    return {
        row["age"]: row
        | {"cohort": f"--cohort {cohorts[row['cohort_id']]}", "means": LINKS.get(row["person"])}
        for row in tables["participants"]
    }


def assert_no_file_is_left_over(root):
    stored = {path.relative_to(root).as_posix() for path in (root / "store").rglob("*") if path.is_file()}
    assert stored == {row["path"] for row in raw_tables(root)["stored_files"]}


class People(RuleBasedStateMachine):
    """Codes, links, backups, restores and withdrawals."""

    def __init__(self, template, folder):
        super().__init__()
        self.folder, self.user = folder, template.copy(folder / "study")
        self.numbers = count(30)
        self.expected, self.withdrawn = set(people(self.user.root)), set()
        self.backups, self.spared = [], []
        self.back_up()

    def teardown(self):
        shutil.rmtree(self.folder)

    def someone(self, place):
        return pick(list(people(self.user.root).values()), place)

    def edit(self, command, place, rest=""):
        """A refusal is as good as success: either way the invariants must hold."""
        person = self.someone(place)
        self.user(f"{command} {person['code']} {rest} {person['cohort']}", status=None)

    @rule(place=places, code=st.sampled_from(["A1", "Z9", "P1", "P2", "p3"]))
    def rename(self, place, code):
        self.edit("participant edit", place, f"--code {code}")

    @rule(one=places, other=places)
    def swap(self, one, other):
        first, second = self.someone(one)["code"], self.someone(other)["code"]
        for place, code in [(one, f"spare{next(self.numbers)}"), (other, first), (one, second)]:
            self.edit("participant edit", place, f"--code {code}")

    @rule(place=places, link=st.sampled_from(list(LINKS)))
    def link(self, place, link):
        self.edit("participant edit", place, f"--person '{link}'")

    @rule(cohort=st.sampled_from(["other", "lab"]), link=st.sampled_from(list(LINKS)))
    def enrol(self, cohort, link):
        age = next(self.numbers)
        self.user(f"participant add N{age} --age {age} --cohort {cohort} --person '{link}'", status=None)
        if self.user.succeeded:
            self.expected.add(age)

    @rule()
    def back_up(self):
        self.backups.append(self.folder / f"backup{len(self.backups)}")
        self.user("backup", self.backups[-1])

    @rule(place=places, over=st.booleans())
    def restore(self, place, over):
        backup = pick(self.backups, place)
        root = self.user.root if over else self.folder / f"again{next(self.numbers)}"
        self.user("restore --yes", backup, root)
        held, restored = people(backup), set(people(root))
        # Whoever was not there to be spared by a withdrawal may be taken for that person by their link.
        unsure = {age for age in held if held[age]["means"] and any(age not in each for each in self.spared)}
        assert held.keys() - self.withdrawn - unsure <= restored <= held.keys() - self.withdrawn
        assert_no_file_is_left_over(root)
        if over:
            self.withdrawn |= held.keys() - restored
            self.expected = restored

    @precondition(lambda self: len(self.expected) > 4)
    @rule(place=places)
    def withdraw(self, place):
        person, everyone = self.someone(place), people(self.user.root)
        linked = {age for age, each in everyone.items() if each["means"] and each["means"] == person["means"]}
        gone = linked | {person["age"]}
        if gone == self.expected:
            return
        ids, before = {everyone[age]["id"] for age in gone}, raw_tables(self.user.root)
        self.user(f"withdraw {person['code']} {person['cohort']} --yes")
        self.expected -= gone
        self.withdrawn |= gone
        self.spared.append(set(self.expected))
        after = raw_tables(self.user.root)
        for table in ("activities", "signal_files", "seats", "exclusions"):
            assert after[table] == [row for row in before[table] if row["participant_id"] not in ids]
        assert self.user.rows("from predictions where participant is null") == []
        assert_no_file_is_left_over(self.user.root)

    @invariant()
    def just_those_who_withdrew_are_gone(self):
        assert people(self.user.root).keys() == self.expected


def after_few_edits(**strategies):
    """A rule that waits for a recomputation, since an edit shows little if all is stale already."""
    return lambda method: precondition(lambda self: self.edits < 2)(rule(**strategies)(method))


class Everything(People):
    """Those, with corrections to the data and to recipes, and the commands that recompute."""

    edits = 0
    checked = None

    def edit(self, command, place, rest=""):
        self.edits += 1
        super().edit(command, place, rest)

    def edit_recording(self, place, command):
        self.edits += 1
        if recordings := raw_tables(self.user.root)["signal_files"]:
            self.user(command.format(pick(recordings, place)["id"]), status=None)

    @after_few_edits(place=places, detail=st.sampled_from(["--gender female", "--home-location rural"]))
    def edit_details(self, place, detail):
        self.edit("participant edit", place, detail)

    @after_few_edits(
        place=places, task=tasks, edge=st.sampled_from([0, 1]), by_s=st.sampled_from([-7, 4, -40])
    )
    def retime(self, place, task, edge, by_s):
        day = FIRST_DAY + timedelta(days=(self.someone(place)["age"] - 20) // 3)
        time = day + timedelta(seconds=TASKS[task][edge] + by_s)
        self.edit("activity edit", place, f"{task} {('--start', '--end')[edge]} '{time}'")

    @after_few_edits(place=places, task=tasks, name=st.sampled_from(["rest", *TASKS]))
    def rename_activity(self, place, task, name):
        self.edit("activity edit", place, f"{task} --name {name}")

    @after_few_edits(place=places, task=tasks, label=st.sampled_from(["0", "1", "none"]))
    def label(self, place, task, label):
        self.edit("activity edit", place, f"{task} --label {label}")

    @after_few_edits(place=places, task=tasks)
    def delete_activity(self, place, task):
        self.edit("activity delete", place, f"{task} --reason mistaken")

    @after_few_edits(place=places, answers=st.sampled_from(["Q1=5", "Q1=1 Q3=1", "Q1=5 Q3=5", "Q4=-"]))
    def answer(self, place, answers):
        self.edit("paq edit", place, f"speech {answers} --reason misread")

    @after_few_edits(place=places)
    def exclude_participant(self, place):
        self.edit("exclude", place, "--reason unwell")

    @after_few_edits(place=places, stretch=st.sampled_from(["--seconds 20 30", "--seconds 170 180", ""]))
    def exclude_recording(self, place, stretch):
        self.edit_recording(place, f"exclude --recording {{}} {stretch} --reason loose")

    @after_few_edits(place=places)
    def include(self, place):
        if exclusions := raw_tables(self.user.root)["exclusions"]:
            self.user(f"include {pick(exclusions, place)['id']}")

    @after_few_edits(place=places, offset_s=st.sampled_from([3, -0.5, 0]))
    def set_clock(self, place, offset_s):
        self.edit_recording(place, f"recording edit {{}} --clock-offset {offset_s} --reason drift")

    @after_few_edits(place=places)
    def delete_recording(self, place):
        self.edit_recording(place, "recording delete {} --yes --reason mistaken")

    @after_few_edits(name=st.sampled_from(["tense", "anxious"]))
    def name_class(self, name):
        self.user(f"dataset edit A1 --positive-class {name}")

    @after_few_edits(recipe=st.sampled_from(RECIPES))
    def edit_recipe(self, recipe):
        self.edits += 1
        self.user.write(f"pipelines/{recipe[0]}.toml", recipe[1])

    @rule()
    def extract(self):
        self.user("extract")

    @precondition(lambda self: self.edits)
    @rule(names=st.sampled_from([EXPERIMENTS, EXPERIMENTS[:1], EXPERIMENTS[1:]]), publish=st.booleans())
    def resume(self, names, publish):
        self.edits = 0
        for name in names:
            self.user(f"experiment resume {name}", status=None)
            if self.user.succeeded:
                assert self.user.column(f"select state from experiments where experiment = '{name}'") == [
                    "finished"
                ]
        if publish:
            self.user("model delete heart --yes", status=None)
            self.user(SAVE_MODEL, status=None)
            self.user("report plain --tables-only", status=None)

    @invariant()
    def what_is_not_stale_equals_a_fresh_computation(self):
        tables = raw_tables(self.user.root)
        tables["copies"] = [row for row in tables["copies"] if row["kind"] != "backup"]
        state = tables, files_in(self.user.root / "pipelines")
        unchanged, self.checked = self.checked in (None, state), state
        if unchanged or not any((current := self.user.tables(**CURRENT)).values()):
            return
        fresh = self.recomputed(current)
        for name, rows in fresh.tables(**CURRENT).items():
            assert not set(map(repr, current[name])) - set(map(repr, rows)), name
            if name == "features":
                assert len(current[name]) == sum(
                    {"activity_id": row["activity_id"]} in current["extracted"] for row in rows
                )
        if current["models"]:
            assert scores(self.user) == scores(fresh)
        if current["reports"]:
            assert report_tables(self.user) == report_tables(fresh)
        shutil.rmtree(fresh.root)

    def recomputed(self, current):
        """A copy of the study that has forgotten all that it computed, and made again what is `current`."""
        fresh = self.user.copy(self.folder / "fresh")
        for name in EXPERIMENTS:
            fresh(f"experiment delete {name} --yes")
        for name in ("store/features", "store/models", "report"):
            shutil.rmtree(fresh.root / name, ignore_errors=True)
        fresh("check --mend")
        wanted = {row["experiment"] for row in current["results"] + current["feature_tests"]}
        wanted |= {"plain"} if current["models"] or current["reports"] else set()
        for command in [f"run-experiment {name}" for name in sorted(wanted)] or ["extract"]:
            fresh(command)
        if current["models"]:
            fresh(SAVE_MODEL)
        if current["reports"] or current["feature_tests"]:
            fresh("report plain --tables-only")
        return fresh


def scores(user):
    model = anxdb.load_model("heart", anxdb.open(user.root))
    return model.card.results, model.predict(rr=signals("someone new")["rr"]).to_csv()


def report_tables(user):
    tables = (user.root / "report/plain/tables").glob("*.csv")
    return {path.name: path.read_text(encoding="utf-8") for path in tables}


@pytest.mark.parametrize(
    ("machine", "number", "examples", "steps"), [(People, 4, 3, 15), (Everything, 2, 2, 3)]
)
def test_random_edits_lose_nothing_and_leave_nothing_out_of_date(
    machine, number, examples, steps, finished_template, tmp_path_factory
):
    chosen = settings(
        max_examples=LONG_RUN or examples,
        stateful_step_count=25 if LONG_RUN else steps,
        phases=[Phase.generate],  # Shrinking would take hours.
        suppress_health_check=list(HealthCheck),
    )

    @seed(number)
    def start():
        return machine(finished_template, tmp_path_factory.mktemp("edits"))

    run_state_machine_as_test(start, settings=chosen)
