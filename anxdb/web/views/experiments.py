"""Experiments, their progress and their reports."""

from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from multiprocessing import get_context
from pathlib import Path

from flask import Blueprint, abort, render_template, send_file
from sqlalchemy import func, select
from werkzeug import Response

from anxdb.db.locks import is_running
from anxdb.db.models.experiments import Cell, Experiment
from anxdb.db.study import Study
from anxdb.errors import AnxdbError
from anxdb.reporting.folder import PAGE, report_folder
from anxdb.web.pages import form_on, go_to, row, the_study

views = Blueprint("experiments", __name__, url_prefix="/experiments")

# A report has inline styles and pictures. It is kept from scripts, and from the console's own origin.
_REPORT_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


@views.get("")
def index() -> str:
    with the_study().read() as db:
        experiments = db.scalars(select(Experiment).order_by(Experiment.id.desc())).all()
        counts = db.execute(select(Cell.experiment_id, func.count()).group_by(Cell.experiment_id))
        return render_template(
            "experiments.html",
            experiments=experiments,
            cells=dict(counts.all()),
            reported={experiment.id: _reported_at(experiment) for experiment in experiments},
        )


@views.get("/states")
def states() -> list[dict[str, object]]:
    """Staleness takes a pass over the whole study, so the page asks for it once it is showing."""
    return the_study().rows("select experiment_id, state, cells from experiments")


@views.get("/<id:experiment_id>/report")
def show_report(experiment_id: int) -> Response:
    with the_study().read() as db:
        page = _report_page(row(db, Experiment, experiment_id))
    if not page.is_file():
        abort(404)
    response = send_file(page, conditional=False)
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
    from anxdb.stages.report import report

    report(Study(root), name)


def _report_page(experiment: Experiment) -> Path:
    return report_folder(the_study().root, experiment.name) / PAGE


def _reported_at(experiment: Experiment) -> datetime | None:
    page = _report_page(experiment)
    return datetime.fromtimestamp(page.stat().st_mtime, UTC) if page.is_file() else None
