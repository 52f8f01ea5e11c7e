"""Recording and correcting questionnaire answers."""

from collections.abc import Mapping

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from anxdb.db.models.activities import Activity, Answer, Item, Questionnaire, Response
from anxdb.errors import AnxdbError, suggest
from anxdb.hashing import hash_values
from anxdb.lab.protocols import Form, load_protocol

Answers = Mapping[str, int | None]


def store_questionnaire(db: Session, form: Form) -> Questionnaire:
    """The stored copy of a form. An edited form becomes a new version, and earlier answers keep theirs."""
    digest = hash_values(form.model_dump())
    if stored := db.scalar(select(Questionnaire).filter_by(digest=digest)):
        return stored
    latest = db.scalar(select(func.max(Questionnaire.version)).where(Questionnaire.name == form.name))
    items = [Item(position=position, **item.model_dump()) for position, item in enumerate(form.items, 1)]
    stored = Questionnaire(
        name=form.name, version=(latest or 0) + 1, threshold=form.threshold, digest=digest, items=items
    )
    db.add(stored)
    db.flush()
    return stored


def questionnaire_for(db: Session, activity: Activity) -> Questionnaire:
    """The questionnaire already answered for this activity, or else the one that its protocol asks."""
    if activity.response:
        return activity.response.questionnaire
    protocol = load_protocol(db, activity.session.protocol if activity.session else None)
    return store_questionnaire(db, protocol.questionnaire)


def record_response(db: Session, activity: Activity, answers: Answers, form: Form | None = None) -> Response:
    """Store answers by item code, as given. None is unanswered. A stored answer is never overwritten."""
    use_form = form is not None and activity.response is None
    questionnaire = store_questionnaire(db, form) if form and use_form else questionnaire_for(db, activity)
    checked = _checked(activity, questionnaire, answers)
    given = {item: value for item, value in checked.items() if value is not None}
    if not given and not activity.response:
        raise AnxdbError(f"{_place(activity)}: no question was answered. Give at least one answer.")
    for answer in activity.response.answers if activity.response else ():
        if given.get(answer.item, answer.value) != answer.value:
            raise AnxdbError(
                f"{_place(activity)}: {answer.item.code} is already stored as {answer.value}, not "
                f"{given[answer.item]}. If the stored answer is wrong, change it with: anxdb paq edit"
            )
    activity.response = activity.response or Response(questionnaire=questionnaire, answers=[])
    return _store(db, activity.response, given)


def correct_response(db: Session, activity: Activity, answers: Answers) -> Response:
    """Change the given answers; None removes one. The transaction's reason goes into the audit trail."""
    if activity.response is None:
        raise AnxdbError(f"{_place(activity)} has no answers to correct. Record them with: anxdb paq add")
    return _store(db, activity.response, _checked(activity, activity.response.questionnaire, answers))


def _checked(activity: Activity, questionnaire: Questionnaire, answers: Answers) -> dict[Item, int | None]:
    items = {item.code.casefold(): item for item in questionnaire.items}
    for code, value in answers.items():
        item = items.get(code.casefold())
        if item is None:
            hint = suggest(code, (each.code for each in items.values()))
            raise AnxdbError(f"{_place(activity)}: the {questionnaire.name} has no question {code}. {hint}")
        if value is not None and not item.low <= value <= item.high:
            raise AnxdbError(
                f"{_place(activity)}: {item.code} is {value}, but the {questionnaire.name} runs from "
                f"{item.low} to {item.high}."
            )
    return {items[code.casefold()]: value for code, value in answers.items()}


def _store(db: Session, response: Response, values: Mapping[Item, int | None]) -> Response:
    stored = {answer.item: answer for answer in response.answers}
    for item, value in values.items():
        if item not in stored and value is not None:
            response.answers.append(Answer(item=item, low=item.low, high=item.high, value=value))
        elif value is not None:
            stored[item].value = value
        elif item in stored:
            db.delete(stored[item])
    db.flush()
    db.expire(response, ["answers", "score", "label"])
    db.expire(response.activity, ["label"])
    return response


def _place(activity: Activity) -> str:
    return f"{activity.participant.code}'s {activity.name}"
