"""Enrolling people, finding them by code, and refusing those who have withdrawn."""

from datetime import datetime
from shlex import quote
from typing import Any, TypedDict, Unpack

from sqlalchemy import select
from sqlalchemy.orm import Session

from anxdb.db.tables.people import Cohort, Participant
from anxdb.errors import AnxdbError, Command, Option, suggest
from anxdb.lab.cohorts import find_cohort
from anxdb.lab.identity import Name, fold_name, former_codes, is_link, linked_as, names_held, set_link
from anxdb.lab.text import clean_name
from anxdb.lab.withdrawn import has_withdrawn, withdrew_elsewhere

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


class WithdrawnElsewhereError(WithdrawnError):
    """The code withdrew from another cohort, and nothing shows that this is someone else."""


def enrol(db: Session, cohort: Cohort, code: str, **details: Unpack[Details]) -> Participant:
    """Enrol someone, or fill in what is not yet known of them. A stored value is never overwritten."""
    code = clean_name(code, "participant code")
    known = {name: value for name, value in _checked(code, details).items() if value is not None}
    participant = lookup_participant(db, cohort, code)
    if participant is None:
        _refuse_withdrawn_code(db, cohort, code)
    for name, value in known.items():
        stored = getattr(participant, "folded_person" if name == "person" else name, None)
        if stored is not None and stored != value and fold_name(str(stored)) != fold_name(str(value)):
            raise AnxdbError(
                f"{code} is already enrolled with {name} {getattr(participant, name)}, not {value}.",
                Command("participant edit", "If the stored value is wrong, change it"),
            )
    link = known.pop("person", None)
    _refuse_withdrawn_link(db, code, link)
    if participant is None:
        participant = Participant(cohort=cohort, code=code, first_code=code, folded_code=fold_name(code))
        db.add(participant)
    if link and not participant.folded_person:
        set_link(participant, link)
    for name, value in known.items():
        if getattr(participant, name) is None:
            setattr(participant, name, value)
    db.flush()
    return participant


def enrol_listed(
    db: Session, cohort: Cohort, code: str, *, has_other_recordings: bool = False, **details: Unpack[Details]
) -> Participant:
    """Enrol someone from a sheet, which may be older than a change of code or a withdrawal.

    `has_other_recordings` says that they come with recordings, none of them from someone who withdrew.
    """
    link = _checked(code, details).get("person")
    by_hand = Command(
        f"participant add {quote(code)} --cohort {quote(cohort.name)}",
        "If this is someone else, enrol them first",
    )
    participant = lookup_participant(db, cohort, code)
    if participant is None:
        _refuse_withdrawn_code(db, cohort, code)
        if "former codes" not in db.info:
            db.info["former codes"] = former_codes(db)
        if renamed := db.info["former codes"].get(Name(code, cohort.name).folded()):
            raise AnxdbError(f"{code} has been renamed {renamed.code}. Use that code.", by_hand)
        name = Name(code, cohort.name)
        if not link and withdrew_elsewhere(db, name, has_other_recordings=has_other_recordings):
            raise WithdrawnElsewhereError("That was in another cohort.", by_hand)
    if link and participant not in (linked := linked_as(db, link)):
        sharing = [each.code for each in linked if each.cohort_id == cohort.id]
        if len(sharing) > 1:
            raise AnxdbError(
                f"the person {link!r} would make {code} one human being with {' and '.join(sharing)}. "
                "Leave it blank.",
                Command("participant edit --person", "If that is meant, link them"),
            )
    return enrol(db, cohort, code, **details)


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
        if fold_name(code) != fold_name(participant.code):
            _refuse_taken(db, participant.cohort, code)
            own = {name.folded() for name in names_held(db)[participant]}
            if Name(code, participant.cohort.name).folded() not in own:
                _refuse_withdrawn_code(db, participant.cohort, code)
        participant.code, participant.folded_code = code, fold_name(code)
    for name, value in _checked(participant.code, details).items():
        if name == "person":
            _refuse_withdrawn_link(db, participant.code, value)
            set_link(participant, value)
        else:
            setattr(participant, name, value)
    db.flush()


def lookup_participant(db: Session, cohort: Cohort, code: str) -> Participant | None:
    """The cohort's participant with that code, if there is one."""
    return db.scalar(select(Participant).filter_by(cohort_id=cohort.id, folded_code=fold_name(code)))


def find_participant(db: Session, code: str, cohort: str | None = None) -> Participant:
    """The participant with that code, in any letter case. The cohort is needed only if several have one."""
    cohorts = [find_cohort(db, cohort)] if cohort else db.scalars(select(Cohort)).all()
    matches = [match for each in cohorts if (match := lookup_participant(db, each, code))]
    if len(matches) == 1:
        return matches[0]
    if matches:
        names = " and ".join(match.cohort.name for match in matches)
        raise AnxdbError(
            f"Cohorts {names} each have a participant {code}.", Option("cohort", verb="say which with")
        )
    for each in cohorts:
        _refuse_withdrawn_code(db, each, code)
    former = former_codes(db)
    for each in cohorts:
        if renamed := former.get(Name(code, each.name).folded()):
            raise AnxdbError(f"{code} has been renamed {renamed.code}. Use that code.")
    codes = db.scalars(select(Participant.code).where(Participant.cohort_id.in_(each.id for each in cohorts)))
    raise AnxdbError(
        f"There is no participant {code!r}{f' in cohort {cohort}' if cohort else ''}. {suggest(code, codes)}",
        Command("participant add", "Enrol someone new"),
    )


def is_withdrawn(db: Session, cohort_name: str, code: str, link: str | None = None) -> bool:
    """Whether this code or link means someone who has withdrawn, so that their files need not be read."""
    enrolled = select(Cohort.name).join(Participant).where(Participant.folded_code == fold_name(code))
    is_enrolled = fold_name(cohort_name) in map(fold_name, db.scalars(enrolled))
    return not is_enrolled and (has_withdrawn(db, Name(code, cohort_name)) or _is_withdrawn_link(db, link))


def _refuse_taken(db: Session, cohort: Cohort, code: str) -> None:
    if taken := lookup_participant(db, cohort, code):
        raise AnxdbError(f"Cohort {cohort.name} already has a participant {taken.code}. Choose another code.")


def _refuse_withdrawn_code(db: Session, cohort: Cohort, code: str) -> None:
    if has_withdrawn(db, Name(code, cohort.name)):
        raise WithdrawnError(
            f"{code} has withdrawn from the study. Someone who consents anew needs a new code."
        )


def _is_withdrawn_link(db: Session, link: str | None) -> bool:
    return bool(link and is_link(link) and not linked_as(db, link) and has_withdrawn(db, Name(link)))


def _refuse_withdrawn_link(db: Session, code: str, link: str | None) -> None:
    if _is_withdrawn_link(db, link):
        raise WithdrawnError(
            f"{code} has withdrawn as the person {link}. Someone who consents anew needs a new link."
        )


def _checked(code: str, details: Details) -> dict[str, Any]:
    age = details.get("age")
    if age is not None and not 0 <= age <= MAX_AGE:
        raise AnxdbError(f"{code}'s age is given as {age:g}. Give years, from 0 to {MAX_AGE}.")
    checked = {
        name: (clean_name(value, name) if value.strip() else None) if isinstance(value, str) else value
        for name, value in details.items()
    }
    return checked | ({"person": None} if "person" in details and not is_link(details["person"]) else {})
