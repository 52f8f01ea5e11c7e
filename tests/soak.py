"""Staff, an analyst and an extraction on one study at once.

Usage: python -m tests.soak STUDY SECONDS. It edits answers and clock offsets, so give it a simulated study.
"""

import itertools
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import anxdb
from anxdb.features.recipe import FeatureRecipe
from anxdb.lab.activities import find_activity
from anxdb.lab.participants import find_participant
from anxdb.lab.recordings import find_recording, set_clock_offset
from anxdb.lab.responses import correct_response
from anxdb.stages.extract.run import extract


def save_a_paq(study, turn):
    with study.write(reason="soak") as db:
        correct_response(db, find_activity(db, find_participant(db, "P001"), "speech"), {"Q1": 1 + turn % 5})
    time.sleep(0.05)


def query(study, turn):
    study.sql("select label, avg(MeanNN), (select count(*) from windows) from features group by all")


def extract_again(study, turn):
    with study.write() as db:
        for number in range(1, 12, 2):
            set_clock_offset(find_recording(db, number), (turn + 1) / 1000)
    assert extract(study, FeatureRecipe.load("default"))


def repeat(job, root, seconds):
    """Do a job over and over, and return how often it was done and its longest time."""
    study, times, end = anxdb.open(root), [], time.monotonic() + seconds
    while (began := time.monotonic()) < end:
        job(study, len(times))
        times.append(time.monotonic() - began)
    return len(times), max(times)


if __name__ == "__main__":
    root, seconds, jobs = sys.argv[1], float(sys.argv[2]), [save_a_paq, query, extract_again]
    assert anxdb.open(root).sql("from participants")["simulated"].all(), "Give it a simulated study."
    with ProcessPoolExecutor(len(jobs), get_context("spawn")) as pool:
        outcomes = pool.map(repeat, jobs, itertools.repeat(root), itertools.repeat(seconds))
        for job, (count, longest) in zip(jobs, outcomes, strict=True):
            print(f"{job.__name__}: {count} times with no error, the longest in {longest:.2f} s")
