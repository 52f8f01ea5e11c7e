from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anxdb.db.report_files import MANIFEST, report_folder, write_files
from anxdb.errors import AnxdbError


def test_a_report_replaces_its_own_files_and_keeps_everything_else(tmp_path):
    write_files(tmp_path, {"index.html": b"old", "tables/gone.csv": b"old"})
    (tmp_path / "tables/mine.csv").write_text("mine")
    write_files(tmp_path, {"index.html": b"new"})
    assert (tmp_path / "index.html").read_text() == "new"
    assert [path.name for path in (tmp_path / "tables").iterdir()] == ["mine.csv"]


def test_someone_elses_page_is_not_overwritten(tmp_path):
    (tmp_path / "index.html").write_text("my site")
    with pytest.raises(AnxdbError, match="not from an earlier report"):
        write_files(tmp_path, {"methods.txt": b"", "index.html": b"report"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"index.html": "my site"}


def test_a_damaged_list_of_files_deletes_nothing_outside_the_report(tmp_path):
    (tmp_path / "out/tables").mkdir(parents=True)
    (thesis := tmp_path / "thesis.tex").write_text("mine")
    (tmp_path / "out" / MANIFEST).write_text(f"../thesis.tex\ntables/../../thesis.tex\n{thesis}\n")
    write_files(tmp_path / "out", {"index.html": b""})
    assert thesis.exists()


@given(st.lists(st.text("aA./\\ =é", min_size=1, max_size=4), min_size=2, max_size=2, unique=True))
def test_each_experiment_has_a_folder_of_its_own_directly_under_report(names):
    first, second = (report_folder(Path("study"), name) for name in names)
    assert first.parent == Path("study/report")
    assert first.name.strip(".")
    assert first.name.casefold() != second.name.casefold()
