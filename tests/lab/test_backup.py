import os
import shutil

import pytest
from sqlalchemy import inspect, text

import anxdb
from anxdb import bundled
from anxdb.admin.backup import backup
from tests.databases import contents

NEXT_FORMAT = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9999", "{}"
def upgrade():
    rebuild = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("participants", recreate=rebuild) as batch:
        batch.add_column(sa.Column("shoe_size", sa.Integer()))
    {}
"""


def publish_next_format(study, tmp_path, monkeypatch, last_step=""):
    folder = shutil.copytree(bundled.MIGRATIONS, tmp_path / "migrations")
    (folder / "versions/9999_next.py").write_text(NEXT_FORMAT.format(study.format, last_step))
    monkeypatch.setattr(bundled, "MIGRATIONS", folder)


def first_signal(study):
    return study.root / study.rows("from signal_files")[0]["path"]


def test_a_restored_backup_is_the_study(simulated, run, tmp_path, on_each_database):
    study = on_each_database(simulated)
    run(study, "backup", tmp_path / "safe")
    run(None, "restore", tmp_path / "safe", tmp_path / "again")
    again = anxdb.open(tmp_path / "again")
    assert contents(again) == contents(study)
    run(again, "check")


def test_restoring_over_a_study_keeps_what_it_replaces(lab, run, tmp_path, on_each_database):
    lab = on_each_database(lab)
    run(lab, "backup", tmp_path / "safe")
    run(lab, "participant", "add", "P04")
    run(lab, "restore", tmp_path / "safe", input="n\n", status=1)
    safety = run(lab, "restore", tmp_path / "safe", "--yes").stdout.splitlines()[0].split(" in ")[-1]
    assert len(lab.rows("from participants")) == 3
    assert len(anxdb.open(safety).rows("from participants")) == 4
    run(lab, "participant", "add", "P05")


def test_a_ruined_study_is_restored(simulated, run, tmp_path):
    before = contents(simulated)
    run(simulated, "backup", tmp_path / "safe")
    first_signal(simulated).unlink()
    (simulated.root / "record.sqlite").write_bytes(b"not a database" * 1000)
    run(simulated, "check", status=1)
    run(simulated, "restore", tmp_path / "safe", "--yes")
    run(simulated, "check")
    assert contents(simulated) == before


def test_restoring_over_a_damaged_file_keeps_the_newer_record(simulated, run, tmp_path):
    run(simulated, "backup", tmp_path / "safe")
    run(simulated, "participant", "add", "newer")
    first_signal(simulated).unlink()
    kept = run(simulated, "restore", tmp_path / "safe", "--yes").stdout.splitlines()[0].split(" in ")[-1]
    assert "newer" in set(anxdb.open(kept).sql("from participants")["participant"])


def test_a_killed_backups_draft_is_cleared_by_the_next(study, tmp_path):
    killed = tmp_path / "study-backups/study-20260302-100500-000000.anxdb-incomplete"
    killed.mkdir(parents=True)
    made = backup(study)
    assert list(killed.parent.iterdir()) == [made]


def test_a_damaged_backup_is_refused(simulated, run, tmp_path):
    first_signal(anxdb.open(backup(simulated, tmp_path / "safe"))).write_bytes(b"x")
    assert "has changed" in run(None, "restore", tmp_path / "safe", tmp_path / "again", status=1).output
    assert not (tmp_path / "again").exists()


def test_another_studys_backup_is_not_restored_over_this_one(simulated, study, run, tmp_path):
    assert "another study" in run(simulated, "restore", backup(study), "--yes", status=1).output


def test_a_backup_inside_the_study_is_refused(study, run):
    assert "inside the study" in run(study, "backup", study.root / "copy", status=1).output


def test_check_names_a_damaged_recording_and_its_remedy(simulated, run):
    first_signal(simulated).write_bytes(b"x")
    assert "recording delete 1" in run(simulated, "check", "--mend", status=1).output
    assert len(simulated.rows("from signal_files where signal_file_id = 1")) == 1


def test_check_reclaims_orphans(simulated, run):
    orphan = simulated.root / "store/signals/left.parquet"
    orphan.write_bytes(b"x")
    assert "never read: 1" in run(simulated, "check").output
    run(simulated, "check", "--mend")
    assert not orphan.exists()


def test_upgrade_backs_up_and_keeps_the_children_of_a_rebuilt_table(
    lab, run, tmp_path, monkeypatch, on_each_database
):
    lab = on_each_database(lab)
    before = contents(lab)
    publish_next_format(lab, tmp_path, monkeypatch)
    assert "anxdb upgrade" in run(lab, "participant", "list", status=1).output
    safety = run(lab, "upgrade").stdout.split(" in ")[-1].strip()
    assert contents(anxdb.open(lab.root)) == before
    assert "up to date" in run(lab, "upgrade").output
    run(None, "restore", safety, tmp_path / "again")
    assert contents(anxdb.open(tmp_path / "again")) == before


def test_a_failed_upgrade_changes_nothing(lab, run, tmp_path, monkeypatch, on_each_database):
    lab = on_each_database(lab)
    publish_next_format(lab, tmp_path, monkeypatch, "op.execute('select * from nowhere')")
    run(lab, "upgrade", status=1)
    assert "shoe_size" not in {column["name"] for column in inspect(lab.engine).get_columns("participants")}


def test_a_study_from_a_newer_program_is_refused(study):
    with study.write() as db:
        db.execute(text("update alembic_version set version_num = '9999'"))
    with pytest.raises(anxdb.AnxdbError, match="Install the newer program"):
        anxdb.open(study.root)


def test_moving_the_record_keeps_every_row_and_no_password(simulated, run, postgres_url):
    before, password = contents(simulated), os.environ.get("PGPASSWORD", "unused-password")
    printed = run(simulated, "move-record", postgres_url.replace("@", f":{password}@")).output
    assert contents(anxdb.open(simulated.root)) == before
    assert password not in printed + (simulated.root / "study.toml").read_text()
    assert not (simulated.root / "record.sqlite").exists()
    assert "already has tables" in run(simulated, "move-record", postgres_url, status=1).output


def test_a_store_that_is_a_link_loses_no_file_but_the_studys_own(simulated, study, run, tmp_path):
    store = (simulated.root / "store").rename(tmp_path / "large-disk")
    for root in (simulated.root, study.root):
        shutil.rmtree(root / "store", ignore_errors=True)
        (root / "store").symlink_to(store)
    orphan, manuscript = store / "signals" / f"{'0' * 32}.parquet", store / "manuscript.docx"
    for path in (orphan, manuscript):
        path.write_bytes(b"x")
    run(study, "check", "--mend")
    assert orphan.exists()
    run(simulated, "check", "--mend")
    assert (orphan.exists(), manuscript.exists()) == (False, True)


def test_a_backup_takes_no_private_file_through_a_link(study, tmp_path):
    (study.root / "reports").mkdir()
    for name in ("private.txt", "shared.sql"):
        (tmp_path / name).write_text("select 1")
        (study.root / "reports" / f"{name}.sql").symlink_to(tmp_path / name)
    assert [path.name for path in (backup(study) / "reports").iterdir()] == ["shared.sql.sql"]
