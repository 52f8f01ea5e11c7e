"""The paper's published cells, standing in for an experiment, give back its tables."""

import re
from statistics import mean, stdev

import pytest

from anxdb.bundled import REPORTS
from anxdb.db.catalog import sql_text
from anxdb.db.query import snapshot
from anxdb.reporting.scripts import ReportScript
from anxdb.study import Study

STAND_IN = """
insert into record.experiments by name select 1 as id, 'paper' as name, '{{"choose_on": "test"}}' as recipe;
create table published as
select * replace (recall_anxious / 100 as recall_anxious, recall_non_anxious / 100 as recall_non_anxious)
from read_csv({path});
create or replace view results as
select * replace (coalesce(classifier, 'C1') as classifier), 1 as experiment_id, null as reason,
    [train] as train_datasets, [test] as test_datasets
from published;
create or replace view choices as select *, 1 as experiment_id, false as overall, 1 as agreement
from published;
"""
NAMES = {"7": "07", "8": "08", "10": "10", "11": "11", "A.2": "a2", "A.3": "a3", "A.4": "a4"}


@pytest.fixture(scope="module")
def tables(shared, simulated_template):
    scripts = {number: ReportScript.read(REPORTS / f"table_{name}.sql") for number, name in NAMES.items()}
    with snapshot(Study(simulated_template), *(each.sql for each in scripts.values())) as duck:
        duck.execute(STAND_IN.format(path=sql_text(shared / "paper/published_results.csv")))
        return {number: script.run(duck, "set TimeZone = 'UTC'", {}) for number, script in scripts.items()}


@pytest.fixture(scope="module")
def printed(shared):
    """A table's rows as the paper prints them, by feature set."""
    text = (shared / "paper/paper.txt").read_text(encoding="utf-8")

    def rows(number):
        block = text.split(f"\nTable {number}. ")[1].split("\n\n")[1]
        lines = (list(filter(None, line.split("\t"))) for line in block.splitlines())
        return {line[0]: line[1:] for line in lines if re.match(r"F\d", line[0])}

    return rows


def parse(cell):
    return [part if part.startswith("C") else float(part) for part in re.findall(r"C\d|[\d.]+", cell)]


@pytest.mark.parametrize("number", ["7", "8", "10", "11"])
def test_every_tuple_and_dash_is_the_papers_in_the_papers_order(number, tables, printed):
    baseline, *rows = tables[number].rows
    assert [(name, list(map(parse, cells))) for name, *cells in rows] == [
        (name, list(map(parse, cells))) for name, cells in printed(number).items()
    ]
    assert len(rows) == 31
    assert set(baseline) == {"Baseline", "(0.50, 50.00, 50.00, -)"}


def test_a_cell_where_no_classifier_qualifies_is_a_dash(tables):
    assert tables["11"].rows[1][:4] == ("F1", "-", "-", "-")


def test_the_header_has_the_training_dataset_over_the_test_dataset(tables):
    assert tables["10"].groups == [("", 1), ("Train A1", 2), ("Train A2", 2), ("Train A3", 2)]
    assert tables["10"].labels[1:3] == ["Test Ws", "Test APD"]


def bold(table):
    columns = range(1, len(table.columns))
    return [[row[0].text for row in table.cells if row[place].bold] for place in columns]


def test_bold_is_the_best_that_the_papers_text_names_with_ties_going_to_anxious_recall(tables):
    # Section 7.1 and Table 12. A2 ties three ways at 0.64, and A3 two ways at 0.82.
    assert bold(tables["7"]) == [["F1 + F5"], ["F1 + F2 + F5"], ["F1 + F4 + F5"]]
    # Table 12c: training on A3 and testing on A1 ties at 0.65, and 52.70 beats 52.47.
    assert bold(tables["8"])[4] == ["F1 + F2 + F3"]


def test_anxious_recall_means_are_the_papers_wherever_it_agrees_with_itself(tables, printed):
    agreeing = 0
    for summary, source in {"A.2": "8", "A.3": "10", "A.4": "11"}.items():
        ours = {row[0]: parse(row[2]) for row in tables[summary].rows}
        for name, cells in printed(summary).items():
            recalls = [parse(cell)[1] for cell in printed(source)[name] if cell != "-"]
            assert ours[name] == pytest.approx([mean(recalls), stdev(recalls)], abs=0.0051)
            agreeing += abs(ours[name][0] - parse(cells[-2])[0]) < 0.0101
    assert agreeing == 85


def test_table_a2_summarises_each_size_of_combination(tables):
    means = [parse(row[2])[0] for row in tables["A.2"].rows if row[0] == "Mean (SD)"]
    assert len(means) == 4
    assert means[:2] == [39.05, 42.10]
