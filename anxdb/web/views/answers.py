"""All that a participant sees: their questions, and thanks."""

from flask import Blueprint, abort, g, render_template, session, url_for
from sqlalchemy.orm import Session
from werkzeug import Response

from anxdb.db.tables.console import Link
from anxdb.lab.links import answer_link, find_link
from anxdb.web.guards import end_sign_in
from anxdb.web.pages import form_on, go_to, the_study
from anxdb.web.questions import form_for, typed_answers

views = Blueprint("answers", __name__)


@views.before_request
def _hand_over() -> None:
    """Sign any member of staff out of this browser, since a participant now holds the device."""
    end_sign_in()


@views.get("/answer/<token>")
def questions(token: str) -> str:
    with the_study().read() as db:
        activity = _link(db, token).activity
        if activity.session_id:
            session["resume"] = url_for("sessions.show", session_id=activity.session_id)
        return render_template("questions.html", items=form_for(db, activity).items)


@form_on(questions, views, "/answer/<token>")
def answer(token: str) -> Response:
    with the_study().write("participant") as db:
        link = _link(db, token)
        answer_link(db, link, typed_answers(form_for(db, link.activity)))
    return go_to(".thanks")


@views.get("/thanks")
def thanks() -> str:
    return render_template("thanks.html", saved=True)


@views.errorhandler(410)
def _spent(_: Exception) -> tuple[str, int]:
    g.pop("problem", None)
    return render_template("thanks.html", saved=False), 410


def _link(db: Session, token: str) -> Link:
    return find_link(db, token) or abort(410)
