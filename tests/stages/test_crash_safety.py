import os
import random
import signal
import time

import psutil
import pytest

import anxdb
from anxdb.db.locks import exclusively
from tests import crashes

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
# Past this size, every write to a file fails, as on a full disk.
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return crashes.steps(crashes.write_cohort(tmp_path_factory.mktemp("cohort") / "simulated", 10))


@pytest.fixture(scope="module")
def undisturbed(plan, tmp_path_factory, run):
    study, seconds = anxdb.create(tmp_path_factory.mktemp("undisturbed") / "study", "UTC"), []
    for step in plan:
        began = time.perf_counter()
        run(study, *step)
        seconds.append(min(time.perf_counter() - began, 1.5))
    return crashes.rows(study), seconds


def test_killed_runs_resume_to_the_same_rows(plan, undisturbed, study, run):
    rows, seconds = undisturbed
    rng = random.Random(1)
    for step, duration in zip(plan, seconds, strict=True):
        crashes.kill_after(crashes.start(study, step), rng.uniform(0.2, 0.9) * duration)
        crashes.assert_sound(study)
        run(study, *step)
    assert crashes.rows(study) == rows


@posix_only
def test_a_full_disk_is_explained_and_loses_nothing(plan, undisturbed, study, run):
    for step in plan:
        status, errors = crashes.finish(crashes.start(study, step, FULL_DISK))
        assert (status, "Traceback" in errors) == (1, False), errors
        crashes.assert_sound(study)
        run(study, *step)
    assert crashes.rows(study) == undisturbed[0]


@posix_only
def test_ctrl_c_stops_without_a_traceback(plan, study, run):
    run(study, *plan[0])
    process = crashes.start(study, ["run-experiment", "--jobs", "1"])
    while process.poll() is None and not study.rows("from experiments where state = 'running'"):
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    status, errors = crashes.finish(process)
    assert (status, "Traceback" in errors) == (130, False), errors
    with exclusively(study.root, "compute"):  # As a later extraction would hold it.
        assert study.rows("select state from experiments") == [{"state": "interrupted"}]


def test_two_runs_at_once_do_no_harm(plan, undisturbed, study, run, on_each_database):
    study = on_each_database(study)
    run(study, *plan[0])
    other = crashes.start(study, plan[2])
    run(study, *plan[2])
    assert crashes.finish(other)[0] == 0
    assert crashes.rows(study) == undisturbed[0]


def test_a_cluster_gives_the_same_rows_though_a_worker_is_killed(plan, undisturbed, study, run, tmp_path):
    distributed = pytest.importorskip("distributed")
    run(study, *plan[0])
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "workers"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        victim, pid = min(client.run(os.getpid).items())
        process = crashes.start(study, [*plan[2], "--scheduler", cluster.scheduler_address])
        while process.poll() is None and not client.processing().get(victim):
            time.sleep(0.01)
        assert process.poll() is None
        psutil.Process(pid).kill()
        status, errors = crashes.finish(process)
        assert status == 0, errors
        assert not any(client.has_what().values())
    assert crashes.rows(study) == undisturbed[0]
