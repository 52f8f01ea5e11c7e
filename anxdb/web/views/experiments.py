"""Experiments, their progress and their reports."""

from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from multiprocessing import get_context
from pathlib import Path

from flask import Blueprint, abort, render_template
from sqlalchemy import func, select
from sqlalchemy.orm import Session
from werkzeug import Response

from anxdb.db.locks import is_running
from anxdb.db.outside_copies import location_of
from anxdb.db.query import fetch_rows, query_rows, snapshot
from anxdb.db.report_files import PAGE, report_folder
from anxdb.db.tables.audit import Copy
from anxdb.db.tables.experiments import Cell, Experiment
from anxdb.errors import AnxdbError
from anxdb.study import Study
from anxdb.web.pages import form_on, go_to, row, the_study

views = Blueprint("experiments", __name__, url_prefix="/experiments")

# A report has inline styles and pictures. It is kept from scripts, and from the console's own origin.
_REPORT_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)
_STALE_WARNING = (
    b'<p class="warning"><strong>Stale report.</strong> The study has changed since this was written. '
    b"Write it again before using it.</p>"
)
_STATES = "select experiment_id, experiment, state, cells from experiments"
_STALE_REPORTS = "select location from reports where stale"


@views.get("")
def index() -> str:
    with the_study().read() as db:
        experiments = db.scalars(select(Experiment).order_by(Experiment.id.desc())).all()
        counts = db.execute(select(Cell.experiment_id, func.count()).group_by(Cell.experiment_id))
        return render_template(
            "experiments.html",
            experiments=experiments,
            cells=dict(counts.all()),
            reported={experiment.id: _reported_at(db, experiment) for experiment in experiments},
        )


@views.get("/states")
def states() -> list[dict[str, object]]:
    """Staleness takes a pass over the whole study, so the page asks for it once it is showing."""
    study = the_study()
    with snapshot(study, _STATES, _STALE_REPORTS) as duck:
        experiments, stale = fetch_rows(duck, _STATES), fetch_rows(duck, _STALE_REPORTS)
    locations = {study.root / each["location"] for each in stale}
    return [
        each | {"stale_report": report_folder(study.root, each.pop("experiment")) in locations}
        for each in experiments
    ]


@views.get("/<id:experiment_id>/report")
def show_report(experiment_id: int) -> Response:
    with the_study().read() as db:
        experiment = row(db, Experiment, experiment_id)
        if not _reported_at(db, experiment):
            abort(404)
    folder = report_folder(the_study().root, experiment.name)
    page = (folder / PAGE).read_bytes()
    if {"location": location_of(the_study(), folder)} in query_rows(the_study(), _STALE_REPORTS):
        page = page.replace(b"<header>", b"<header>" + _STALE_WARNING, 1)
    response = Response(page, mimetype="text/html")
    response.headers["Content-Security-Policy"] = _REPORT_POLICY
    return response


@form_on(index, views, "/<id:experiment_id>/report")
def write_report(experiment_id: int) -> Response:
    study = the_study()
    with study.read() as db:
        name = row(db, Experiment, experiment_id).name
    if is_running(study.root, "compute"):
        raise AnxdbError(
            "An extraction, experiment or report is running. Write the report when it has finished."
        )
    # In a process of its own, so that a session's buttons answer at once meanwhile.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(_report, study.root, name).result()
    return go_to(".show_report", experiment_id=experiment_id)


def _report(root: Path, name: str) -> None:
    Study(root).report(name)


def _reported_at(db: Session, experiment: Experiment) -> datetime | None:
    """When this experiment's report was written, and not that of an earlier one of its name."""
    folder = report_folder(the_study().root, experiment.name)
    own = select(Copy.made_at).filter_by(
        experiment_id=experiment.id, location=location_of(the_study(), folder)
    )
    return db.scalar(own) if (folder / PAGE).is_file() else None
