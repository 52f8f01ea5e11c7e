"""Erasing a person from a study, and keeping them out."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from anxdb.db.disk import replacing
from anxdb.db.locks import exclusively
from anxdb.db.models.activities import Activity, Response
from anxdb.db.models.custody import AuditEvent, Withdrawal
from anxdb.db.models.people import LabSession, Participant, Seat
from anxdb.db.models.recordings import Contributor, SignalFile, StoredFile
from anxdb.db.settings import REPORT_FOLDER
from anxdb.db.store import NewFiles, new_files, sweep
from anxdb.db.study import Study, current_user
from anxdb.errors import AnxdbError
from anxdb.lab.copies import copies_holding
from anxdb.lab.participants import find_participant, withdrawal_hashes
from anxdb.lab.scrubbing import about_sessions, scrub_mentions

# The hashes are kept beside the record too, for when a restore has to replace a record that is unreadable.
WITHDRAWN_FILE = "withdrawn.txt"


@dataclass(frozen=True)
class Erasure:
    """What a withdrawal takes with it, and what it cannot reach."""

    enrolments: dict[int, str]
    counts: dict[str, int]
    copies: list[str]


class _Name(NamedTuple):
    """A code, which is unique in its cohort, or a person's link, which has no cohort."""

    text: str
    cohort: int | None


def plan_withdrawal(study: Study, code: str, cohort: str | None = None) -> Erasure:
    """What withdrawing this participant would erase, in every cohort that the person is in."""
    with study.read() as db:
        enrolments = _enrolments(db, find_participant(db, code, cohort))
        ids = [each.id for each in enrolments]
        activities = select(Activity.id).where(Activity.participant_id.in_(ids))
        rows = {
            "activities": activities,
            "questionnaires": select(Response.id).where(Response.activity_id.in_(activities)),
            "recordings": select(SignalFile.id).where(SignalFile.participant_id.in_(ids)),
            "feature files": select(StoredFile.id).where(
                StoredFile.participant_id.in_(ids), StoredFile.collection.startswith("features")
            ),
            "saved models": select(Contributor.file_id).where(Contributor.participant_id.in_(ids)).distinct(),
            "audit events": select(AuditEvent.id).where(AuditEvent.participant_id.in_(ids)),
        }
        return Erasure(
            {each.id: f"{each.code} in cohort {each.cohort.name}" for each in enrolments},
            {
                name: db.scalar(select(func.count()).select_from(each.subquery())) or 0
                for name, each in rows.items()
            },
            list(dict.fromkeys(f"{copy.kind} {copy.location}" for copy in copies_holding(db, min(ids)))),
        )


def withdraw(study: Study, participant_ids: Collection[int]) -> None:
    """Erase these enrolments and all that was derived from them. Results that used them become stale."""
    with exclusively(study.root):
        with new_files(study) as files:
            rewritten = _predictions_without(study, files, participant_ids)
            with study.write() as db:
                for file_id, file in rewritten.items():
                    values = {"path": file.path, "sha256": file.sha256, "size_bytes": file.size_bytes}
                    db.execute(update(StoredFile).filter_by(id=file_id).values(values))
                _erase_rows(study, db, participant_ids)
        finish_withdrawals(study)


def finish_withdrawals(study: Study) -> None:
    """Remove what lies outside the record's transaction. Safe to repeat, as after a crash."""
    with exclusively(study.root):
        with study.read() as db:
            hashes = withdrawn_hashes(study.root) | set(db.scalars(select(Withdrawal.code_hash)))
        sweep(study)
        if (study.root / REPORT_FOLDER).exists():
            shutil.rmtree(study.root / REPORT_FOLDER)
        with replacing(study.root / WITHDRAWN_FILE) as draft:
            draft.write_text("".join(f"{each}\n" for each in sorted(hashes)), encoding="ascii")


def has_unfinished_withdrawal(study: Study) -> bool:
    """Whether a withdrawal was stopped between erasing the rows and erasing the files."""
    with study.read() as db:
        return not set(db.scalars(select(Withdrawal.code_hash))) <= withdrawn_hashes(study.root)


def withdrawn_hashes(root: Path) -> set[str]:
    """The hashes of everyone whose withdrawal from the study at `root` is complete."""
    path = root / WITHDRAWN_FILE
    return set(path.read_text(encoding="ascii").split()) if path.exists() else set()


def repeat_withdrawals(study: Study, hashes: set[str]) -> None:
    """Erase from a restored study those who withdrew after its backup was made."""
    if not hashes:
        return
    with study.write() as db:
        _remember(db, hashes)
        people = [each for each in db.scalars(select(Participant)) if hashes & _hashes(study, each)]
        ids = {enrolment.id for each in people for enrolment in _enrolments(db, each)}
    if ids:
        withdraw(study, ids)
    else:
        finish_withdrawals(study)


def _enrolments(db: Session, participant: Participant) -> Sequence[Participant]:
    if participant.person is None:
        return [participant]
    return db.scalars(
        select(Participant).where(func.lower(Participant.person) == func.lower(participant.person))
    ).all()


def _hashes(study: Study, participant: Participant) -> set[str]:
    return set(withdrawal_hashes(study.secret, participant.cohort.name, participant.code, participant.person))


def _remember(db: Session, hashes: set[str]) -> None:
    db.add_all(
        Withdrawal(code_hash=each) for each in sorted(hashes - set(db.scalars(select(Withdrawal.code_hash))))
    )


def _predictions_without(
    study: Study, files: NewFiles, participant_ids: Collection[int]
) -> dict[int, StoredFile]:
    """New versions of the prediction files that hold these people, by the id of the row to update."""
    with study.read() as db:
        # By who remains, so that rows of an activity that was deleted earlier go too.
        others = list(db.scalars(select(Activity.id).where(Activity.participant_id.not_in(participant_ids))))
        listed = db.execute(select(StoredFile.id, StoredFile.path).filter_by(collection="predictions")).all()
    rewritten = {}
    for file_id, path in listed:
        try:
            with pq.ParquetFile(study.root / path) as file:
                table = file.read()
        except (pa.ArrowException, OSError):
            raise AnxdbError(
                f"{path} is damaged, so no one was erased. First run: anxdb check --mend"
            ) from None
        kept = table.filter(pc.field("activity_id").isin(others or [0]))
        if len(kept) < len(table):
            rewritten[file_id] = files.write_table("predictions", kept, compression="zstd")
    return rewritten


def _erase_rows(study: Study, db: Session, ids: Collection[int]) -> None:
    """Bulk statements throughout: deleting through the ORM would copy the values into the audit trail."""
    sessions = set(db.scalars(select(Seat.session_id).where(Seat.participant_id.in_(ids))))
    _forget_names(study, db, ids, sessions)
    shared = select(Contributor.file_id).where(Contributor.participant_id.in_(ids))
    db.execute(delete(StoredFile).where(StoredFile.id.in_(shared)))
    db.execute(delete(Activity).where(Activity.participant_id.in_(ids)))
    db.execute(delete(Participant).where(Participant.id.in_(ids)))
    emptied = sessions - set(db.scalars(select(Seat.session_id).where(Seat.session_id.in_(sessions))))
    db.execute(delete(AuditEvent).where(about_sessions(emptied)))
    db.execute(delete(LabSession).where(LabSession.id.in_(emptied)))
    db.add(AuditEvent(actor=current_user(), action="withdraw", table_name="participants"))


def _forget_names(study: Study, db: Session, ids: Collection[int], sessions: Collection[int]) -> None:
    """Hash and blank the person's code and link, and any earlier ones that were theirs alone."""
    names = _names_ever_held(db)
    others = {name for owner, held in names.items() if owner not in ids for name in held}
    for participant in db.scalars(select(Participant).where(Participant.id.in_(ids))).all():
        _remember(db, _hashes(study, participant))
        for name in names[participant.id]:
            if name not in others:
                code, person = (name.text, None) if name.cohort else (participant.code, name.text)
                _remember(db, set(withdrawal_hashes(study.secret, participant.cohort.name, code, person)))
            has_namesake = any(other.text == name.text for other in others)
            scrub_mentions(db, name.text, sessions, has_namesake=has_namesake)


def _names_ever_held(db: Session) -> dict[int, set[_Name]]:
    names: dict[int, set[_Name]] = {}
    edits = select(AuditEvent.row_id, AuditEvent.before).filter_by(table_name="participants", action="edit")
    earlier = defaultdict(list)
    for row_id, before in db.execute(edits):
        earlier[row_id].append(before)
    for each in db.scalars(select(Participant)):
        versions = [{"code": each.code, "person": each.person}, *filter(None, earlier[each.id])]
        names[each.id] = {
            _Name(values[key].lower(), cohort)
            for values in versions
            for key, cohort in (("code", each.cohort_id), ("person", None))
            if values.get(key)
        }
    return names
