"""Where activities and exclusions lie in a recording, in seconds from its first sample."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from anxdb.db.models.activities import Activity
from anxdb.db.models.recordings import Exclusion, SignalFile, StoredFile

Span = tuple[float, float]


class Cut(NamedTuple):
    """What one recording holds of one activity: a row of the relation `activity_signals`."""

    activity_id: int
    participant_id: int
    signal_file_id: int
    signal: str
    rate: float | None
    unit: str
    from_s: float
    to_s: float
    excluded: list[Span]
    path: str
    sha256: str


# A study's worth of rows is several times as quick to read as tuples than as objects.
class _ActivityRow(NamedTuple):
    id: int
    participant_id: int
    started_at: datetime | None
    ended_at: datetime | None


class _RecordingRow(NamedTuple):
    id: int
    participant_id: int
    activity_id: int | None
    signal: str
    rate: float | None
    unit: str
    started_at: datetime | None
    clock_offset_s: float
    duration_s: float
    path: str
    sha256: str


class _ExclusionRow(NamedTuple):
    participant_id: int
    signal_file_id: int | None
    from_s: float | None
    to_s: float | None


_Row = TypeVar("_Row", _ActivityRow, _RecordingRow, _ExclusionRow)


def read_cuts(db: Session, participant_ids: Collection[int] | None = None) -> dict[int, list[Cut]]:
    """The cuts of each activity that has any, by its key: for these participants, or for all."""
    recordings = _by_participant(db, _RecordingRow, SignalFile, participant_ids)
    exclusions = _by_participant(db, _ExclusionRow, Exclusion, participant_ids)
    cuts = defaultdict(list)
    for owner, activities in _by_participant(db, _ActivityRow, Activity, participant_ids).items():
        for activity in activities:
            for each in recordings[owner]:
                if span := span_of(activity, each):
                    excluded = excluded_spans(each, exclusions[owner], span)
                    signal = (each.id, each.signal, each.rate, each.unit)
                    cuts[activity.id].append(
                        Cut(activity.id, owner, *signal, *span, excluded, each.path, each.sha256)
                    )
    return dict(sorted(cuts.items()))


def span_of(activity: Activity | _ActivityRow, recording: SignalFile | _RecordingRow) -> Span | None:
    """The activity's start and end, if the recording holds any of it."""
    if recording.activity_id != activity.id and (recording.activity_id or not activity.ended_at):
        return None
    from_s, length_s = 0.0, recording.duration_s
    if activity.started_at and recording.started_at:
        from_s = (activity.started_at - recording.started_at).total_seconds() - recording.clock_offset_s
    if activity.started_at and activity.ended_at:
        length_s = (activity.ended_at - activity.started_at).total_seconds()
    return (from_s, from_s + length_s) if -length_s < from_s < recording.duration_s else None


def start_of(other: SignalFile, recording: SignalFile) -> float | None:
    """When another of the participant's recordings begins, if the two share any time."""
    if other.activity and other.activity_id == recording.activity_id:
        own, others = span_of(other.activity, recording), span_of(other.activity, other)
        if own and others:
            return own[0] - others[0]
    if not (other.started_at and recording.started_at):
        return 0.0 if other is recording else None
    start_s = (other.started_at - recording.started_at).total_seconds()
    start_s += other.clock_offset_s - recording.clock_offset_s
    return start_s if -other.duration_s < start_s < recording.duration_s else None


def excluded_spans(
    recording: SignalFile | _RecordingRow, exclusions: Iterable[Exclusion | _ExclusionRow], within: Span
) -> list[Span]:
    """What the participant's exclusions take from a span of this recording."""
    spans = [
        within if each.from_s is None or each.to_s is None else (each.from_s, each.to_s)
        for each in exclusions
        if each.signal_file_id in (None, recording.id)
    ]
    from_s, to_s = within
    return sorted((max(low, from_s), min(high, to_s)) for low, high in spans if low < to_s and high > from_s)


def _by_participant(
    db: Session, row: type[_Row], model: Any, participant_ids: Collection[int] | None
) -> dict[int, list[_Row]]:
    query = select(*(getattr(model if hasattr(model, name) else StoredFile, name) for name in row._fields))
    if model is SignalFile:
        query = query.join(SignalFile.file)
    if participant_ids is not None:
        query = query.where(model.participant_id.in_(participant_ids))
    rows = defaultdict(list)
    for each in map(row._make, db.connection().execute(query.order_by(model.id)).all()):
        rows[each.participant_id].append(each)
    return rows
