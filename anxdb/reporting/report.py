"""Writing an experiment's report, from statistics that are first brought up to date."""

from pathlib import Path
from shlex import quote

from anxdb.db.locks import exclusively, is_writable
from anxdb.db.outside_copies import record_copy
from anxdb.db.report_files import PAGE, report_folder, write_files
from anxdb.db.staleness import present_versions, report_inputs
from anxdb.db.storage import Storage
from anxdb.db.tables.experiments import Experiment
from anxdb.errors import AnxdbError, Command
from anxdb.reporting.contents import gather
from anxdb.reporting.descriptions import describe
from anxdb.reporting.files import to_files
from anxdb.stages.experiment.caveats import optimistic_choices
from anxdb.stages.experiment.records import feature_recipe_of, find_experiment, stored_recipe
from anxdb.stages.extract.run import extract, find_stored_recipe
from anxdb.versions import code_version


def report(
    study: Storage, experiment: str | None = None, out: Path | None = None, *, figures: bool = True
) -> Path:
    """Write the report of an experiment, by default the latest, and return the path of its page."""
    if study.read_only and out and not study.settings.database:
        study = study.in_memory()
    # The lock keeps a withdrawal from finishing while a report that still counts the person is under way.
    with exclusively(study.root, "compute"):
        with study.read() as db:
            found = find_experiment(db, experiment)
        if found.finished_at is None:
            raise AnxdbError(
                f"Experiment {found.name!r} was interrupted, so it has no answer yet.",
                Command(f"experiment resume {quote(found.name)}", "Finish it"),
            )
        _extract_what_is_missing(study, found)
        # Taken first, so that a change made while the report is being written leaves it stale.
        with study.read() as db:
            versions = present_versions(db)
        describe(study, found.name, similarity=figures)
        folder = out or report_folder(study.root, found.name)
        caveats = optimistic_choices(stored_recipe(found))
        write_files(folder, to_files(gather(study, found.name, caveats, figures=figures)))
        inputs = {name: versions[name] for name in report_inputs(found)}
        record_copy(study, "report", folder, experiment_id=found.id, inputs=inputs)
    return folder / PAGE


def _extract_what_is_missing(study: Storage, experiment: Experiment) -> None:
    """The data are described as they are now, except that features of an older method are not replaced."""
    with study.read() as db:
        recipe = feature_recipe_of(db, stored_recipe(experiment))
        stored = find_stored_recipe(db, recipe)
    if stored and stored.code_version == code_version("features") and is_writable(study.root):
        extract(study, recipe)
