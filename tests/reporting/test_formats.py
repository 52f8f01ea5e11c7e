import csv
import io
import shutil
import subprocess
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from openpyxl import load_workbook

from anxdb.reporting.formats.latex import to_document, to_latex
from anxdb.reporting.formats.plain import to_csv, to_markdown
from anxdb.reporting.formats.workbook import to_xlsx
from anxdb.reporting.table import ReportTable

AWKWARD = [
    "=1+1",
    "a_b & <i>",
    r"\input{x}",
    "[1] 50% #2 $x^2$ ~",
    "*a* | `b`",
    "a--b",
    "#N/A",
    "José 焦虑 Ðþ",
]
needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext"
)


def table(rows, columns=("Name", "Value"), title="Title."):
    return ReportTable("mine", "", title, "", columns, rows, "")


def compiled(source, folder):
    (folder / "t.tex").write_bytes(source)
    run = subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=folder, capture_output=True, input=b"")
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-1500:]
    return subprocess.check_output(["pdftotext", "-layout", "t.pdf", "-"], cwd=folder).decode()


def test_csv_keeps_a_formula_as_text_and_a_negative_number_as_a_number():
    text = to_csv(table([("=1+1", -2.5), ("-", "-0.05")], ["@a", "b"])).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [["'@a", "b"], ["'=1+1", "-2.5"], ["-", "-0.05"]]


@given(st.sampled_from(AWKWARD) | st.text(r"ab\`*_[]()<>|&~$#!;", min_size=1))
def test_markdown_renders_any_text_as_itself(text):
    tokens = MarkdownIt("js-default").parse(to_markdown(table([(text, 1)])).decode())
    cell = [token for token in tokens if token.type == "inline"][-2]
    assert [(each.type, each.content) for each in cell.children] == [("text", text)]


def test_the_workbook_holds_text_numbers_and_bold_but_no_formula():
    rows = [
        *((each, None) for each in AWKWARD),
        ("bell\a", "(0.82) *"),
        ("x", Decimal("4.50")),
        ("y", Decimal("1.5")),
    ]
    sheet = load_workbook(io.BytesIO(to_xlsx([table(rows, title="=A1")]))).active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert [cell.value for cell in sheet["A"][4:12]] == AWKWARD
    assert [(cell.value, cell.font.b) for cell in sheet["B"][12:]] == [
        ("(0.82)", True),
        (4.5, False),
        (1.5, False),
    ]


@needs_latex
def test_latex_prints_awkward_text_as_it_is(tmp_path):
    tables = [table([(each, 1) for each in AWKWARD], ["[a] · %b", "&"], " ".join(AWKWARD))]
    tables.append(table([(chr(code), code) for code in range(0x180)]))
    text = compiled(to_document(tables), tmp_path)
    for expected in ["=1+1", "b & <i>", r"\input{x}", "[1] 50% #2 $x", "a--b", "(U+7126)"]:
        assert expected in text


@needs_latex
def test_every_table_of_a_report_compiles(reported_template, tmp_path):
    for experiment in ("default", "paper"):
        source = (reported_template.root / "report" / experiment / "tables/tables.tex").read_bytes()
        assert "Table 7: Classification within each dataset" in compiled(source, tmp_path)


def test_a_table_too_wide_for_a_page_is_split_and_repeats_its_first_column():
    columns = ["Feature set", *(f"Test {number}" for number in range(12))]
    text = to_latex(table([("F1", *["(0.70, 75.36, 57.93, C4)"] * 12)], columns)).decode()
    assert text.count("F1 &") == 2
    assert text.count("(0.70,") == 12
