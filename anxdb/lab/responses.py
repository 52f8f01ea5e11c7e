"""Recording and correcting questionnaire answers."""

import re
from collections.abc import Mapping, Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from anxdb.db.tables.activities import Activity, Answer, Item, Questionnaire, Response
from anxdb.db.thresholds import adopt_thresholds
from anxdb.errors import AnxdbError, Command, suggest
from anxdb.hashing import hash_values
from anxdb.lab.protocols import protocol_of
from anxdb.protocols import QuestionnaireForm

Answers = Mapping[str, int | None]


def store_questionnaire(db: Session, form: QuestionnaireForm, *, from_protocol: bool) -> Questionnaire:
    """The stored copy of a form. An edited form becomes a new version, and earlier answers keep theirs."""
    digest = hash_values(form.model_dump())
    if stored := db.scalar(select(Questionnaire).filter_by(digest=digest)):
        return stored
    latest = db.scalar(select(func.max(Questionnaire.version)).where(Questionnaire.name == form.name))
    items = [Item(position=position, **item.model_dump()) for position, item in enumerate(form.items, 1)]
    stored = Questionnaire(
        name=form.name,
        version=(latest or 0) + 1,
        threshold=form.threshold,
        digest=digest,
        from_protocol=from_protocol,
        items=items,
    )
    db.add(stored)
    db.flush()
    return stored


def questionnaire_for(
    db: Session, activity: Activity, form: QuestionnaireForm | None = None
) -> Questionnaire:
    """The questionnaire already answered for this activity, or else `form`, or else its protocol's."""
    if activity.response:
        return activity.response.questionnaire
    protocol = protocol_of(db, activity)
    return store_questionnaire(db, form or protocol.questionnaire, from_protocol=form is None)


def record_response(
    db: Session, activity: Activity, answers: Answers, form: QuestionnaireForm | None = None
) -> Response:
    """Store answers by item code, as given. None is unanswered. A stored answer is never overwritten."""
    questionnaire = questionnaire_for(db, activity, form)
    checked = _checked(activity, questionnaire, answers)
    given = {item: value for item, value in checked.items() if value is not None}
    if not given and not activity.response:
        raise AnxdbError(f"{_place(activity)}: no question was answered. Give at least one answer.")
    for answer in activity.response.answers if activity.response else ():
        if given.get(answer.item, answer.value) != answer.value:
            raise AnxdbError(
                f"{_place(activity)}: {answer.item.code} is already stored as {answer.value}, not "
                f"{given[answer.item]}.",
                Command("paq edit", "If the stored answer is wrong, change it"),
            )
    activity.response = activity.response or Response(questionnaire=questionnaire, answers=[])
    if questionnaire not in (adopted := db.info.setdefault("thresholds adopted", set())):
        adopt_thresholds(db)
        adopted.add(questionnaire)
    return _store(db, activity.response, given)


def correct_response(db: Session, activity: Activity, answers: Answers) -> Response:
    """Change the given answers; None removes one. The transaction's reason goes into the audit trail."""
    if activity.response is None:
        raise AnxdbError(f"{_place(activity)} has no answers to correct.", Command("paq add", "Record them"))
    return _store(db, activity.response, _checked(activity, activity.response.questionnaire, answers))


def read_answers(db: Session, activity: Activity, words: Sequence[str]) -> dict[str, int | None]:
    """Typed answers by item code: all of them in order, or any of them as Q3=4. A dash is a blank."""
    words = " ".join(words).replace(",", " ").split()
    if all("=" in word for word in words):
        typed = [(code, value) for code, _, value in (word.partition("=") for word in words)]
    else:
        questionnaire = questionnaire_for(db, activity)
        if len(words) != len(questionnaire.items):
            raise AnxdbError(
                f"{_place(activity)}: the {questionnaire.name} has {len(questionnaire.items)} questions, but "
                f"{len(words)} answers were given. Put - for a blank."
            )
        typed = [(item.code, word) for item, word in zip(questionnaire.items, words, strict=True)]
    if len({code.casefold() for code, _ in typed}) < len(typed):
        raise AnxdbError(f"{_place(activity)}: a question is answered twice. Give each once.")
    for code, value in typed:
        if not re.fullmatch(r"-|-?\d{1,9}", value):
            raise AnxdbError(
                f"{_place(activity)}: {code} is {value!r}. Give a whole number, or - for a blank."
            )
    return {code: None if value == "-" else int(value) for code, value in typed}


def describe_response(response: Response) -> str:
    """A response's score and label in words."""
    place, questionnaire = _place(response.activity), response.questionnaire
    if response.score is None:
        answered = {answer.item_id for answer in response.answers}
        blanks = ", ".join(item.code for item in questionnaire.items if item.id not in answered)
        return f"{place}: the {questionnaire.name} lacks {blanks}, so it gives no score and no label."
    words = (
        f"{place}: {questionnaire.name} score {response.score}, {'' if response.label else 'non-'}anxious."
    )
    if response.activity.label != response.label:
        words += f" The activity keeps its stated label, {response.activity.label}."
    return words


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
