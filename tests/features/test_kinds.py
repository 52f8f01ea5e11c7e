import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
import json, sys
from anxdb.features import kinds
kinds.__path__.append(sys.argv[1])

import anxdb
from anxdb.cli import main
from anxdb.web.app import create_app
from anxdb.web.views.recordings import lanes

for command in ("import cohort posture", "run-experiment posture.toml --jobs 1", "status", "model save m"):
    main(["-C", "study", *command.split()], standalone_mode=False)
study = anxdb.open("study")
with create_app(study).test_request_context():
    titles = [lane["title"] for lane in lanes(1)]
queries = [
    "select distinct label, tilt_x, tilt_z, tilt_usable, ecg_problem from features order by all",
    "select count(*) filter (tilt_usable) as usable, min(tilt_coverage) as coverage from windows",
    "select sum(tilt_windows)::int as usable from extractions",
    "select auroc from results",
]
scored = anxdb.load_model("m", study).predict(tilt=[[90, 0, 45]] * 120, rate=2)["predicted"].tolist()
print(json.dumps([titles, scored, *map(study.rows, queries)]))
"""


def test_a_kind_in_one_new_file_is_imported_extracted_queried_plotted_and_learned_from(study, tmp_path):
    cohort, people = tmp_path / "posture", {f"P{number}": number % 2 for number in range(6)}
    cohort.mkdir()
    for number, (code, label) in enumerate(people.items()):
        samples = f"0.125,{number / 64},{label / 4}\n" * 180
        (cohort / f"{code}.csv").write_text(f"tilt z (turns),tilt y (turns),tilt x (turns)\n{samples}")
    for sheet, (header, row) in {
        "participants": ("participant", "{0}"),
        "activities": ("participant,activity,label", "{0},sitting,{1}"),
        "recordings": ("participant,activity,file,rate", "{0},sitting,{0}.csv,2"),
    }.items():
        (cohort / f"{sheet}.csv").write_text(
            "\n".join([header, *(row.format(*each) for each in people.items())])
        )
    (tmp_path / "posture.toml").write_text(
        'feature_sets = ["lean"]\nclassifiers = ["C1"]\nsets.lean.features = ["tilt_x"]'
    )

    command = [sys.executable, "-c", SCRIPT, Path(__file__).with_name("made_up_kind")]
    output = subprocess.check_output(command, cwd=tmp_path, text=True)
    titles, scored, features, windows, extractions, results = json.loads(output.splitlines()[-1])
    assert "tilt_lost" in output
    assert titles == ["Tilt x, deg", "Tilt y, deg", "Tilt z, deg"]
    assert [list(row.values()) for row in features] == [
        [0, 0, 45, True, "no signal"],
        [1, 90, 45, True, "no signal"],
    ]
    # Three windows of 60 s, 15 s apart, fit in each person's 90 s.
    assert (windows, extractions) == ([{"usable": 18, "coverage": 1}], [{"usable": 18}])
    assert (results, scored) == ([{"auroc": pytest.approx(1)}], [1])
