"""A study's report scripts reach only its relations."""

import shutil

import pytest

from anxdb import AnxdbError
from anxdb.db.query import snapshot
from anxdb.reporting.contents import gather
from anxdb.reporting.scripts import ReportScript
from anxdb.study import Study

COUNT = (
    "select (select count(*) from features), (select count(*) from predictions), count(*) from participants"
)


@pytest.fixture
def run_script(reported_template, tmp_path):
    """A function that runs scripts one after another on a study whose folder needs escaping."""
    study = Study(shutil.copytree(reported_template.root, tmp_path / "it's [2]"))

    def run(sql):
        (tmp_path / "mine.sql").write_text(sql, encoding="utf-8")
        return ReportScript.read(tmp_path / "mine.sql").run(duck, "set TimeZone = 'UTC'", {}).rows

    with snapshot(study, COUNT, kept=["participants"], confined=True) as duck:
        yield run


def test_a_script_opens_no_file_and_changes_no_setting(run_script, tmp_path):
    (tmp_path / "private.csv").write_text("a\n1\n")
    stored = min(tmp_path.glob("*/store/features/default/*.parquet"))
    listed, content = str(stored).replace("'", "''"), stored.read_bytes()
    overwrite = f"copy (select 1) to '{listed}' (use_tmp_file false)"
    serialized = f"json_serialize_sql($$with c as ({overwrite}) select 1$$)"
    for script in [
        f"from read_text('{tmp_path}/private.csv')",
        f"from '{tmp_path}/private.csv'",
        f"from glob('{tmp_path}/*')",
        f"copy participants to '{tmp_path}/out.csv'",
        overwrite,
        f"with c as ({overwrite}) select 1",
        f"create table t as with c as ({overwrite}) select 1",
        f"from json_execute_serialized_sql({serialized})",
        f"from query($q$from json_execute_serialized_sql({serialized})$q$)",
        f"attach '{tmp_path}/out.db'",
        f"export database '{tmp_path}/out'",
        "load json",
        "select getenv('HOME')",
        "set enable_external_access = true",
        "set default_order = 'desc'",
        "delete from participants; commit",
    ]:
        with pytest.raises(AnxdbError, match=r"mine\.sql failed"):
            run_script(script)
    assert stored.read_bytes() == content
    assert not list(tmp_path.glob("out*"))


def test_a_script_changes_nothing_that_the_next_sees(run_script):
    [before] = run_script(COUNT)
    assert all(before)
    changes = """delete from participants; create or replace view features as select 1;
        create macro avg(x) as 0; set variable v = 1; set global TimeZone = 'Asia/Tokyo'"""
    assert run_script(f"{changes}; {COUNT}") == [(1, before[1], 0)]
    assert run_script(COUNT) == [before]
    assert run_script("select avg(2), getvariable('v'), current_setting('TimeZone')") == [(2, None, "UTC")]
    assert run_script("-- Nothing yet.") == []


def test_a_report_confines_the_studys_scripts(reported):
    (reported.root / "reports").mkdir(exist_ok=True)
    (reported.root / "reports/table_01.sql").write_text(f"from read_blob('{reported.root}/secret.key')")
    with pytest.raises(AnxdbError, match="may not open a file"):
        gather(reported, "paper", [], figures=False)
