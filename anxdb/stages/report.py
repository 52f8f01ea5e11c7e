"""Bringing an experiment's description up to date, then writing its report."""

from pathlib import Path
from shlex import quote

from anxdb.db.locks import exclusively
from anxdb.db.study import Study
from anxdb.errors import AnxdbError
from anxdb.reporting.folder import PAGE, report_folder, write_files
from anxdb.reporting.report import gather, render
from anxdb.stages.describe import describe
from anxdb.stages.experiment.caveats import optimistic_choices
from anxdb.stages.experiment.records import find_experiment, stored_recipe


def report(
    study: Study, experiment: str | None = None, out: Path | None = None, *, figures: bool = True
) -> Path:
    """Write the report of an experiment, by default the latest, and return the path of its page."""
    # The lock keeps a withdrawal from finishing while a report that still counts the person is under way.
    with exclusively(study.root, "compute"):
        with study.read() as db:
            found = find_experiment(db, experiment)
        if found.finished_at is None:
            raise AnxdbError(
                f"Experiment {found.name!r} was interrupted, so it has no answer yet. "
                f"Finish it with: anxdb experiment resume {quote(found.name)}"
            )
        describe(study, found.name, similarity=figures)
        folder = out or report_folder(study.root, found.name)
        caveats = optimistic_choices(stored_recipe(found))
        write_files(folder, render(gather(study, found.name, caveats, figures=figures)))
    return folder / PAGE
