"""Enrolling people, finding them by code, and refusing those who have withdrawn."""

import hmac
import json
from datetime import datetime
from typing import Any, TypedDict, Unpack

from sqlalchemy import select
from sqlalchemy.orm import Session

from anxdb.db.models.custody import Withdrawal
from anxdb.db.models.people import Cohort, Participant
from anxdb.db.study import study_of
from anxdb.errors import AnxdbError, suggest
from anxdb.lab.cohorts import find_cohort
from anxdb.lab.text import clean_name

MAX_AGE = 120


class Details(TypedDict, total=False):
    """What may be known of a participant."""

    person: str | None
    age: float | None
    age_band: str | None
    gender: str | None
    home_location: str | None
    consented_at: datetime | None


class WithdrawnError(AnxdbError):
    """The code belongs to someone who has withdrawn."""


def enrol(db: Session, cohort: Cohort, code: str, **details: Unpack[Details]) -> Participant:
    """Enrol someone, or fill in what is not yet known of them. A stored value is never overwritten."""
    code = clean_name(code, "participant code")
    known = {name: value for name, value in _checked(code, details).items() if value is not None}
    participant = lookup_participant(db, cohort, code)
    if participant is None:
        _refuse_withdrawn(db, cohort, code, known.get("person"))
        participant = Participant(cohort=cohort, code=code, folded_code=code.casefold())
        db.add(participant)
    for name, value in known.items():
        stored = getattr(participant, name)
        if stored is not None and stored != value and str(stored).casefold() != str(value).casefold():
            raise AnxdbError(
                f"{participant.code} is already enrolled with {name} {stored}, not {value}. "
                "If the stored value is wrong, change it with: anxdb participant edit"
            )
    for name, value in known.items():
        if getattr(participant, name) is None:
            setattr(participant, name, value)
    db.flush()
    return participant


def enrol_new(db: Session, cohort: Cohort, code: str, **details: Unpack[Details]) -> Participant:
    """Enrol someone under a code that no one in the cohort has."""
    _refuse_taken(db, cohort, code)
    return enrol(db, cohort, code, **details)


def edit_participant(
    db: Session, participant: Participant, code: str | None = None, **details: Unpack[Details]
) -> None:
    """Change a participant's code or details. None, or an empty text, clears a detail."""
    if code is not None:
        code = clean_name(code, "participant code")
        if code.casefold() != participant.folded_code:
            _refuse_taken(db, participant.cohort, code)
        _refuse_withdrawn(db, participant.cohort, code, None)
        participant.code, participant.folded_code = code, code.casefold()
    for name, value in _checked(participant.code, details).items():
        setattr(participant, name, value)
    db.flush()


def lookup_participant(db: Session, cohort: Cohort, code: str) -> Participant | None:
    """The cohort's participant with that code, if there is one."""
    return db.scalar(select(Participant).filter_by(cohort_id=cohort.id, folded_code=_fold(code)))


def find_participant(db: Session, code: str, cohort: str | None = None) -> Participant:
    """The participant with that code, in any letter case. The cohort is needed only if several have one."""
    cohorts = [find_cohort(db, cohort)] if cohort else db.scalars(select(Cohort)).all()
    matches = [match for each in cohorts if (match := lookup_participant(db, each, code))]
    if len(matches) == 1:
        return matches[0]
    if matches:
        names = " and ".join(match.cohort.name for match in matches)
        raise AnxdbError(f"Cohorts {names} each have a participant {code}. Say which with --cohort.")
    for each in cohorts:
        _refuse_withdrawn(db, each, code, None)
    codes = db.scalars(select(Participant.code).where(Participant.cohort_id.in_(each.id for each in cohorts)))
    raise AnxdbError(
        f"There is no participant {code!r}{f' in cohort {cohort}' if cohort else ''}. {suggest(code, codes)} "
        "Enrol someone new with: anxdb participant add"
    )


def has_withdrawn(db: Session, cohort_name: str, code: str, person: str | None = None) -> bool:
    """Whether this enrolment, or this person under any enrolment, has withdrawn."""
    hashes = withdrawal_hashes(study_of(db).secret, cohort_name, code, person)
    return db.scalar(select(Withdrawal.id).where(Withdrawal.code_hash.in_(hashes))) is not None


def withdrawal_hashes(secret: bytes, cohort_name: str, code: str, person: str | None) -> list[str]:
    """Keyed hashes that recognise an enrolment and its person, and do not hold either name."""
    identities = [[_fold(cohort_name), _fold(code)], *([[_fold(person)]] if person else [])]
    return [hmac.digest(secret, json.dumps(identity).encode(), "sha256").hex() for identity in identities]


def _refuse_taken(db: Session, cohort: Cohort, code: str) -> None:
    if taken := lookup_participant(db, cohort, code):
        raise AnxdbError(f"Cohort {cohort.name} already has a participant {taken.code}. Choose another code.")


def _refuse_withdrawn(db: Session, cohort: Cohort, code: str, person: str | None) -> None:
    if has_withdrawn(db, cohort.name, code, person):
        raise WithdrawnError(
            f"{code} has withdrawn from the study. Someone who consents anew needs a new code."
        )


def _fold(code: str) -> str:
    return " ".join(code.split()).casefold()


def _checked(code: str, details: Details) -> dict[str, Any]:
    age = details.get("age")
    if age is not None and not 0 <= age <= MAX_AGE:
        raise AnxdbError(f"{code}'s age is given as {age:g}. Give years, from 0 to {MAX_AGE}.")
    return {
        name: (clean_name(value, name) if value.strip() else None) if isinstance(value, str) else value
        for name, value in details.items()
    }
