"""Studies stored by releases, which every later release must open whole.

When a release fixes a format, keep a small study of it with `python -m tests.studies`.
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from anxdb.db.study import Study
from anxdb.lab.backup import upgrade
from anxdb.lab.integrity import find_problems
from anxdb.stages.simulate import Design, simulate

KEPT = Path(__file__).with_name("formats")
ANSWERS = "answers.json"
QUESTIONS = [
    "select cohort, participant, age, gender from participants",
    "select participant, session, activity, started_at, ended_at, label from activities",
    "select participant, activity, q1, q2, q3, q4, q5, score from paq_responses",
    "select participant, signal, rate, samples from signal_files",
    "select activity_id, start_s, MeanNN, scr_count from features",
    "select experiment, train, test, feature_sets, classifier, auroc from results",
    "select count(*) as n, max(score) as highest from predictions",
    "select actor, action, table_name, after from audit_trail",
]


def answers(study):
    return json.loads(json.dumps([study.rows(f"{query} order by all") for query in QUESTIONS], default=str))


def keep(study, folder):
    """Archive a study under its format's name, with what it answers today."""
    (study.root / ANSWERS).write_text(json.dumps(answers(study)), encoding="utf-8")
    return Path(shutil.make_archive(folder / study.format, "gztar", study.root))


def assert_opens_whole(archive, folder):
    shutil.unpack_archive(archive, folder, filter="data")
    upgrade(Study(folder, accept_old=True))
    study = Study(folder)
    assert answers(study) == json.loads((folder / ANSWERS).read_text(encoding="utf-8"))
    assert not find_problems(study)


def small_finished_study(root):
    """Six simulated people, taken through an experiment."""
    from anxdb.cli import main

    study = simulate(root, Design(participants=6, outside_participants=0, rate=100))
    experiment = "run-experiment --train A1 --test A1 --feature-sets F1 --classifiers C1 --jobs 1"
    main(["-C", str(root), *experiment.split()], standalone_mode=False)
    return study


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print(keep(small_finished_study(Path(scratch, "study")), KEPT))
