"""Handing a plan's jobs to the workers, and storing what comes back."""

import time

from anxdb.db.storage import Storage
from anxdb.learning.results import CellResult
from anxdb.learning.worker import work_on
from anxdb.parallel import Workers
from anxdb.progress import track
from anxdb.stages.experiment.jobs import build_jobs, bundle_work
from anxdb.stages.experiment.plan import Plan
from anxdb.stages.experiment.store import FinishedCell, store_batch
from anxdb.stages.experiment.windows import ExperimentWindows

# A batch is stored once it is as old as the run was when it began, up to this: an interruption loses little.
LONGEST_BATCH_S = 10
MOST_CELLS_IN_BATCH = 1_000


def compute_cells(study: Storage, experiment_id: int, plan: Plan, workers: Workers) -> int:
    """Do the plan's work, and return the number of fits that it took."""
    windows = ExperimentWindows(study, plan.recipe, plan.datasets, plan.dataset_names, plan.features)
    bundles, refused = bundle_work(windows, plan.work)
    for first in range(0, len(refused), MOST_CELLS_IN_BATCH):
        part = refused[first : first + MOST_CELLS_IN_BATCH]
        store_batch(
            study, experiment_id, [FinishedCell(work, (), CellResult(reason=reason)) for work, reason in part]
        )
    if len(bundles) <= 1 and not workers.scheduler:
        workers = Workers(jobs=1)
    results = track(workers.map(work_on, build_jobs(windows, bundles)), "Fitting models", len(bundles))
    fits, batch = 0, list[FinishedCell]()
    started = due = time.monotonic()
    for finished, bundle in zip(results, bundles, strict=True):
        fits += finished.fits
        batch += [
            FinishedCell(work, bundle.features, each)
            for work, each in zip(bundle.work, finished.outcomes, strict=True)
        ]
        if (now := time.monotonic()) >= due or len(batch) >= MOST_CELLS_IN_BATCH or bundle is bundles[-1]:
            store_batch(study, experiment_id, batch)
            batch, due = [], now + min(now - started, LONGEST_BATCH_S)
    return fits
