"""A questionnaire as a form, for staff and participants alike."""

from flask import request
from sqlalchemy.orm import Session

from anxdb.db.models.activities import Activity, Questionnaire
from anxdb.errors import AnxdbError
from anxdb.lab.protocols import load_protocol
from anxdb.protocols import Form, Protocol
from anxdb.web.pages import text


def form_for(db: Session, activity: Activity) -> Questionnaire | Form:
    """The questions that were answered for an activity, or that will be. Nothing is stored."""
    if activity.response:
        return activity.response.questionnaire
    return _protocol(db, activity).questionnaire


def is_asked(db: Session, activity: Activity) -> bool:
    """Whether answers are what labels the activity: it has no stated label, and is no unrated step."""
    unrated = {step.name for step in _protocol(db, activity).activities if not step.rated}
    return activity.stated_label is None and activity.name not in unrated


def typed_answers(form: Questionnaire | Form) -> dict[str, int | None]:
    """The answers in the request, by item code. None is unanswered."""
    answers = {}
    for item in form.items:
        field = f"answer-{item.code}"
        answers[item.code] = request.form.get(field, type=int)
        if answers[item.code] is None and text(field):
            raise AnxdbError(f"{item.code} needs a whole number from {item.low} to {item.high}.")
    return answers


def _protocol(db: Session, activity: Activity) -> Protocol:
    return load_protocol(db, activity.session.protocol if activity.session else None)
