"""Entering the rows of a sheet of participants, activities or responses."""

import re
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Literal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from anxdb.db.storage import Storage
from anxdb.db.tables.activities import Activity, Item
from anxdb.db.tables.people import Cohort, LabSession, Participant
from anxdb.errors import AnxdbError, Command
from anxdb.lab.activities import find_activity, log_activity
from anxdb.lab.cohorts import DEFAULT_COHORT, ensure_cohort, find_cohort
from anxdb.lab.identity import fold_name
from anxdb.lab.participants import (
    WithdrawnElsewhereError,
    WithdrawnError,
    enrol,
    enrol_listed,
    find_participant,
    lookup_participant,
)
from anxdb.lab.protocols import load_protocol
from anxdb.lab.responses import questionnaire_for, record_response
from anxdb.lab.sessions import ensure_session, seat
from anxdb.readers import lab_sheets
from anxdb.readers.lab_sheets import (
    parse_activity,
    parse_age,
    parse_answer,
    parse_label,
    parse_whole,
    question_columns,
)
from anxdb.readers.sheets import Row, Sheet, SheetKind, read_sheet
from anxdb.readers.times import DateOrder, evident_order, parse_as_written, parse_date, to_utc
from anxdb.stages.ingest.batch import Batch, ImportResult, importing

SheetName = Literal["participants", "activities", "responses"]

SHEET_KINDS: dict[SheetName, SheetKind] = {
    "participants": lab_sheets.PARTICIPANTS,
    "activities": lab_sheets.ACTIVITIES,
    "responses": lab_sheets.RESPONSES,
}

_NOT_A_NAME = re.compile(r"#N/A|#\w.*[!?]|(grand )?totals?:?|sum|mean|average", re.IGNORECASE)


def import_sheet(
    study: Storage,
    name: SheetName,
    path: Path,
    *,
    cohort: str | None = None,
    dates: DateOrder | None = None,
    dry_run: bool = False,
) -> ImportResult:
    """Import one sheet into `cohort`, which by default is the lab's own."""
    with importing(study, dry_run) as batch:
        sheet = load_sheet(batch, path, SHEET_KINDS[name])
        with batch.writing() as db:
            open_cohort = find_cohort if cohort and name != "participants" else ensure_cohort
            SheetImporter(batch, db, open_cohort(db, cohort or DEFAULT_COHORT), dates).enter(name, sheet)
        return batch.result


def load_sheet(batch: Batch, path: Path, kind: SheetKind) -> Sheet:
    """Read a sheet, and say which of its columns will not be used."""
    sheet = read_sheet(path, kind)
    if sheet.other_columns and kind is not lab_sheets.RESPONSES:
        unused = ", ".join(sheet.header[index] for index in sheet.other_columns)
        batch.note(f"{path}: these columns are not used: {unused}.")
    return sheet


def check_row(row: Row, kind: SheetKind) -> None:
    if row.overflows:
        raise AnxdbError("it has more cells than the header. Put quotes around a value that holds a comma.")
    for name in kind.required:
        cell = row.named.get(name, "")
        if not any(map(str.isalnum, cell)) or _NOT_A_NAME.fullmatch(cell):
            found = f"{cell!r} is" if cell else "it names"
            raise AnxdbError(f"{found} no {name}. Fill that in, or delete the row.")


def date_order(sheet: Sheet, given: DateOrder | None) -> DateOrder | None:
    cells = [row.named[name] for row in sheet.rows for name in ("date", "start", "end") if name in row.named]
    return given or evident_order(cells)


class SheetImporter:
    """Enters sheets into one cohort, by the same rules as if staff had typed each row."""

    def __init__(self, batch: Batch, db: Session, cohort: Cohort, dates: DateOrder | None = None) -> None:
        self.batch, self.db, self.cohort, self.dates = batch, db, cohort, dates
        # People with a refused activity. What depends on it would only fail again, in other words.
        self.incomplete: set[str] = set()
        # For each person listed with recordings, whether all are those of someone who withdrew.
        self.has_withdrawn_recordings: dict[str, bool] = {}
        self._people: dict[str, Participant | AnxdbError] = {}
        self._sessions: dict[str, LabSession] = {}
        self._columns: dict[int | str | None, dict[Item, int]] = {}

    def enter(self, name: SheetName, sheet: Sheet) -> None:
        """Enter every row. Bad ones become the batch's problems, and withdrawn people are passed over."""
        order = date_order(sheet, self.dates)
        enter_row: dict[SheetName, Callable[[Row], None]] = {
            "participants": self._enrol,
            "activities": lambda row: self._log(row, order),
            "responses": lambda row: self._record(row, sheet),
        }
        if not sheet.rows:
            self.batch.note(f"{sheet.path} has no rows below its header.")
        last_session_id = self.db.scalar(select(func.max(LabSession.id))) or 0
        for row in sheet.rows:
            code, known_problems = row.named.get("participant", ""), len(self.batch.problems)
            if name == "responses" and fold_name(code) in self.incomplete:
                continue
            with self.batch.at(row.place, SHEET_KINDS[name].columns):
                try:
                    check_row(row, SHEET_KINDS[name])
                    enter_row[name](row)
                except WithdrawnError as error:
                    doubt = error if isinstance(error, WithdrawnElsewhereError) else ""
                    self.batch.note(f"{code} has withdrawn, and was passed over.", doubt)
                except _SheetError as error:
                    self.batch.problems.append(AnxdbError(*error.args))
                    return
            if name == "activities" and len(self.batch.problems) > known_problems:
                self.incomplete.add(fold_name(code))
        self._close_sessions_after(last_session_id)

    def participant(self, code: str) -> Participant:
        """The participant with that code. A failure is cached too, as its suggestions are slow to find."""
        if fold_name(code) not in self._people:
            try:
                self._people[fold_name(code)] = find_participant(self.db, code, self.cohort.name)
            except AnxdbError as error:
                self._people[fold_name(code)] = error
        found = self._people[fold_name(code)]
        if isinstance(found, AnxdbError):
            raise found.with_traceback(None)
        return found

    def _enrol(self, row: Row) -> None:
        code, cells = row.named["participant"], row.named
        is_withdrawn = self.has_withdrawn_recordings.get(fold_name(code))
        try:
            if is_withdrawn and not lookup_participant(self.db, self.cohort, code):
                raise WithdrawnError(f"{code} has withdrawn from the study, as their recordings show.")
            self._people[fold_name(code)] = participant = enrol_listed(
                self.db,
                self.cohort,
                code,
                has_other_recordings=is_withdrawn is False,
                person=cells.get("person"),
            )
        except AnxdbError as error:
            self._people[fold_name(code)] = error
            raise
        age, band = parse_age(cells["age"]) if "age" in cells else (None, None)
        gender, home = cells.get("gender"), cells.get("home_location")
        enrol(
            self.db, self.cohort, participant.code, age=age, age_band=band, gender=gender, home_location=home
        )

    def _log(self, row: Row, order: DateOrder | None) -> None:
        cells = row.named
        participant = self.participant(cells["participant"])
        day = parse_date(cells["date"], order) if "date" in cells else None
        start = _written(cells.get("start"), day, order)
        end = _written(cells.get("end"), start.date() if start else day, order)
        if start and end and start.tzinfo and not end.tzinfo:
            raise AnxdbError("its start states a time zone and its end does not. Write both alike.")
        start, end = (moment and to_utc(moment, self.batch.study.timezone) for moment in (start, end))
        label = parse_label(cells["label"]) if "label" in cells else None
        session = self._session(cells["session"]) if "session" in cells else None
        if cells.keys() & {"seat", "ecg_device", "eda_device"}:
            self._seat(session, participant, cells)
        activity = log_activity(
            self.db, participant, parse_activity(cells["activity"]), session, start, end, label
        )
        if self.cohort.name == DEFAULT_COHORT:
            protocol = load_protocol(self.db, session.protocol if session else None)
            if activity.name not in (step.name for step in protocol.activities):
                self.batch.note(f"The protocol has no activity {activity.name!r}. Check how it is spelt.")

    def _session(self, code: str) -> LabSession:
        if code not in self._sessions:
            self._sessions[code] = ensure_session(self.db, self.cohort, code)
        return self._sessions[code]

    def _seat(self, session: LabSession | None, participant: Participant, cells: dict[str, str]) -> None:
        if session is None:
            raise AnxdbError("it gives a seat or a device but no session. Add the session.")
        number = parse_whole(cells["seat"].lstrip("Pp"), "the seat") if "seat" in cells else None
        given = {
            "number": number,
            "ecg_device": cells.get("ecg_device"),
            "eda_device": cells.get("eda_device"),
        }
        own = next((each for each in session.seats if each.participant_id == participant.id), None)
        for name, value in given.items():
            stored = getattr(own, name, None)
            if stored and value and str(stored).casefold() != str(value).casefold():
                raise AnxdbError(
                    f"{participant.code}'s seat in session {session.code} already has the {name} {stored}, "
                    f"not {value}.",
                    Command("session seat", "If the stored value is wrong, change it"),
                )
        seat(self.db, session, participant, number, cells.get("ecg_device"), cells.get("eda_device"))

    def _record(self, row: Row, sheet: Sheet) -> None:
        cells = row.named
        participant = self.participant(cells["participant"])
        repeat = parse_whole(cells["repeat"], "the repeat") if "repeat" in cells else None
        activity = find_activity(
            self.db, participant, parse_activity(cells["activity"]), cells.get("session"), repeat
        )
        questions = self._questions(activity, sheet)
        answers = {item.code: parse_answer(row.cells[column], item) for item, column in questions.items()}
        if any(answer is not None for answer in answers.values()):
            record_response(self.db, activity, answers)
        else:
            self.batch.note(f"{row.place} has no answers, and was passed over.")

    def _questions(self, activity: Activity, sheet: Sheet) -> dict[Item, int]:
        """The items of the activity's questionnaire, each with its column."""
        protocol = activity.session.protocol if activity.session else None
        key = activity.response.questionnaire_id if activity.response else protocol
        if key not in self._columns:
            items = questionnaire_for(self.db, activity).items
            try:
                columns = question_columns(sheet, items)
            except AnxdbError as error:
                raise _SheetError(error) from None
            self._columns[key] = {item: columns[item.code] for item in items}
        return self._columns[key]

    def _close_sessions_after(self, last_session_id: int) -> None:
        """Close the sessions that a sheet created, and date them by their activities."""
        spans = (
            select(LabSession, func.min(Activity.started_at), func.max(Activity.ended_at))
            .join(Activity, Activity.session_id == LabSession.id)
            .where(LabSession.id > last_session_id)
            .group_by(LabSession.id)
        )
        for session, first, last in self.db.execute(spans):
            session.opened_at = first or session.opened_at
            session.closed_at = last or session.opened_at


class _SheetError(Exception):
    """A fault of the whole sheet, to be reported once and not for each row."""


def _written(text: str | None, day: date | None, order: DateOrder | None) -> datetime | None:
    return parse_as_written(text, day, order) if text else None
