"""An archived study, on a disk that cannot be written to."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.record.users import CODES
from tests.studies import unpack

# The mount exists only inside one process, so that process types every command.
TYPIST = """
import json, sys
from click.testing import CliRunner
from anxdb.cli import main
results = [CliRunner().invoke(main, words) for words in json.load(sys.stdin)]
ended = [each.exit_code if isinstance(each.exception, SystemExit | None) else repr(each) for each in results]
print(json.dumps([[status, each.output] for status, each in zip(ended, results)]))
"""
MOUNT = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
# Neither has been reported on, so there are numbers to work out that cannot be stored.
EXPERIMENT = {"present": "calibrated", "0001": "transfer"}
PEOPLE = {"present": len(CODES), "0001": 13}


def commands(name, out):
    return {
        "status": ["status"],
        "check": ["check"],
        "sql": ["sql", "select experiment, state from experiments", "--format", "json"],
        "backup": ["backup", f"{out}/backup"],
        "export": ["export", f"{out}/people.duckdb", "--only", "participants", "--only", "experiments"],
        "report": ["report", EXPERIMENT[name], "--tables-only", "--out", f"{out}/report"],
        "add": ["participant", "add", "P99"],
        "withdraw": ["withdraw", "P1", "--yes"],
    }


def run_read_only(folder, lines):
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, str(folder)]
    modes = {}
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        if os.name != "posix" or os.geteuid() == 0:
            pytest.skip("needs a mount namespace, or a user whom permissions bind")
        prefix, modes = [], {path: path.stat().st_mode for path in [folder, *folder.rglob("*")]}
    try:
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        typist = [*prefix, sys.executable, "-c", TYPIST]
        checkout = Path(__file__).parents[2]
        printed = subprocess.check_output(typist, input=json.dumps(lines), text=True, cwd=checkout)
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
    return json.loads(printed)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("out")


@pytest.fixture(scope="module")
def outcomes(finished_template, out, tmp_path_factory):
    disk = tmp_path_factory.mktemp("disk")
    roots = {
        "present": finished_template.copy(disk / "study").root,
        "0001": unpack("0001", disk / "old") / "study",
    }
    shutil.rmtree(roots["present"] / "locks")  # Archivers drop empty files.
    lines = {}
    for name, root in roots.items():
        (out / name).mkdir()
        lines |= {(name, key): ["-C", str(root), *words] for key, words in commands(name, out / name).items()}
    return dict(zip(lines, run_read_only(disk, list(lines.values())), strict=True))


@pytest.fixture(params=EXPERIMENT)
def name(request):
    return request.param


@pytest.fixture
def said(outcomes, name):
    def printed(command, status=0):
        ended, output = outcomes[name, command]
        assert ended == status, output
        return output

    return printed


def test_it_can_be_looked_at_checked_and_queried(said, name):
    assert "calibrated" in said("status")
    assert "The study is sound" in said("check")
    state = {"present": "finished", "0001": "stale"}[name]
    assert {"experiment": "calibrated", "state": state} in json.loads(said("sql"))


def test_it_can_be_backed_up(said, name, out, user, tmp_path):
    said("backup")
    again = user.restored(out / name / "backup", tmp_path / "again")
    assert len(again.rows("from participants")) == PEOPLE[name]
    again("check")


def test_it_can_be_exported(said, name, out):
    said("export")
    with duckdb.connect(out / name / "people.duckdb", read_only=True) as duck:
        assert duck.execute("select count(*) from participants").fetchall() == [(PEOPLE[name],)]


def test_it_can_be_reported_on(said, name, out):
    said("report")
    assert "AUROC" in (out / name / "report/index.html").read_text(encoding="utf-8")


def test_a_change_is_refused_with_the_reason(said):
    for command in ("add", "withdraw"):
        assert "read-only" in said(command, status=1).lower()
