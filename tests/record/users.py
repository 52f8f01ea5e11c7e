"""A study as its user meets it: through the command line, SQL and files."""

import shlex
import shutil
import sqlite3
from contextlib import closing

from click.testing import CliRunner

import anxdb
from anxdb.cli import main
from tests.cohorts import write_sheet

CODES = {"P1", "P2", "P3", "P4", "P5", "P6"}
SPEECH = "--train A1 --test A1 --feature-sets F1"
PLAIN = """
description = "Two sets and two classifiers."
train = ["A1"]
test = ["A1"]
feature_sets = ["F1", "pulse"]
classifiers = ["C1", "ridge"]
class_weights = "balanced"
resamples = 100
[sets.pulse]
features = ["MeanNN", "RMSSD"]
[estimators.ridge]
steps = [{ class = "sklearn.linear_model.LogisticRegression", parameters = { C = 0.01 } }]
"""
CALIBRATED = """
train = ["A1"]
test = ["A1"]
feature_sets = ["F1"]
classifiers = ["C1"]
resamples = 100
[calibration]
against = "baseline"
labelled_baseline_s = 60
"""
_DERIVED = ("extractions", "results", "choices", "experiments", "descriptions", "saved_models", "reports")
_HAVE_WORKERS = (["extract"], ["run-experiment"], ["experiment", "resume"])


class User:
    """Someone at work on the study in `root`. A call types a command, and returns all that it printed."""

    def __init__(self, root):
        self.root = root

    def __call__(self, line, *paths, status=0, **options):
        """`paths` end the line. A `status` of None accepts a refusal as well as success."""
        words = [*shlex.split(line), *map(str, paths)]
        if words[:1] in _HAVE_WORKERS or words[:2] in _HAVE_WORKERS:
            words.append("--jobs=1")
        result = CliRunner().invoke(main, ["-C", str(self.root), *words], catch_exceptions=False, **options)
        assert result.exit_code in ((0, 1) if status is None else (status,)), result.output
        self.succeeded = result.exit_code == 0
        return result.output

    def rows(self, query):
        return anxdb.open(self.root).rows(query)

    def column(self, query):
        return [next(iter(row.values())) for row in self.rows(query)]

    def tables(self, **queries):
        """The rows of several queries, which costs little more than those of one."""
        lists = (
            f"(select coalesce(list(q), []) from ({query}) q) as {name}" for name, query in queries.items()
        )
        return self.rows(f"select {', '.join(lists)}")[0]

    def codes(self, cohort="lab"):
        return set(self.column(f"select participant from participants where cohort = '{cohort}'"))

    def stale(self):
        """The relations that have a stale row."""
        found = self.tables(**{name: f"select stale from {name} where stale" for name in _DERIVED})
        return {name for name, rows in found.items() if rows}

    def swap(self, one, other):
        for before, after in [(one, "spare"), (other, one), ("spare", other)]:
            self(f"participant edit {before} --code {after}")

    def rewrite(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def write(self, name, *lines):
        return write_sheet(self.root / name, *lines)

    def copy(self, folder):
        return User(shutil.copytree(self.root, folder))

    def restored(self, backup, folder):
        self("restore", backup, folder)
        return User(folder)


def raw_tables(root):
    """Every row of the SQLite record in `root`, by table, read with no help from anxdb."""
    with closing(sqlite3.connect(root / "record.sqlite")) as db:
        db.row_factory = sqlite3.Row
        names = db.execute("select name from sqlite_master where type = 'table' and name not like 'sqlite%'")
        return {name: list(map(dict, db.execute(f"select * from {name}"))) for (name,) in names.fetchall()}


def edit_record(root, statement):
    with closing(sqlite3.connect(root / "record.sqlite")) as db, db:
        db.execute(statement)


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
