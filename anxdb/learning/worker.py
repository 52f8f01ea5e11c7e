"""The functions that worker processes run.

They import scikit-learn themselves, so that the process which only hands them out need not.
"""

from dataclasses import replace

import numpy as np

from anxdb.learning.folds import assign_people
from anxdb.learning.results import JobResult
from anxdb.learning.significance import permute_labels
from anxdb.learning.trials import TrainingJob


def work_on(job: TrainingJob) -> JobResult:
    from anxdb.learning.evaluate import run_job
    from anxdb.learning.fine_tuning import fine_tune

    return fine_tune(job) if job.fine_tunes else run_job(job)


def permuted_aurocs(task: tuple[TrainingJob, range]) -> list[float]:
    """The AUROC of a job's only target under each numbered permutation of the labels that can be run."""
    job, numbers = task
    method, target, aurocs = job.method, job.targets[0], []
    for number in numbers:
        generator = np.random.default_rng([method.seed, number])
        train = permute_labels(job.train, generator)
        test = train if target.within else permute_labels(target.samples, generator)
        # The real folds were stratified on the real labels, so these must be on the permuted ones.
        assignment = assign_people(train.person, train.anxious, method.folds, method.seed)
        permuted = replace(job, train=train, assignment=assignment, targets=(replace(target, samples=test),))
        if (auroc := work_on(permuted).outcomes[0].summary.get("auroc")) is not None:
            aurocs.append(auroc)
    return aurocs
