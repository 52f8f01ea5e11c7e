"""The enrolment form, which is on the overview and at a session's free seat."""

from sqlalchemy.orm import Session

from anxdb.db.tables.base import now
from anxdb.db.tables.people import Cohort, Participant
from anxdb.errors import AnxdbError
from anxdb.lab.participants import Details, enrol
from anxdb.web.pages import number, text


def typed_details() -> Details:
    """What the form says of a participant."""
    return Details(age=number("age", "age"), gender=text("gender"), home_location=text("home_location"))


def enrol_from_form(db: Session, cohort: Cohort) -> Participant:
    """Enrol the person in the form, or find them. Either way, they must have consented."""
    participant = enrol(db, cohort, text("code"), **typed_details())
    if participant.consented_at is None:
        if not text("consent"):
            raise AnxdbError(f"{participant.code}'s consent is not recorded. Ask for it, then tick the box.")
        participant.consented_at = now()
    return participant
