"""Where things lie on a recording's own time: seconds from its first sample.

The relation `activity_signals` does this for the whole study, which takes longer than a page may.
"""

from datetime import datetime
from typing import NamedTuple

from anxdb.db.models.activities import Activity
from anxdb.db.models.recordings import Exclusion, SignalFile

Span = tuple[float, float]


class Logged(NamedTuple):
    """An activity and its counts of windows. A cohort's worth is quicker to read as tuples than objects."""

    participant_id: int
    id: int
    name: str
    started_at: datetime | None
    ended_at: datetime | None
    label: int | None
    windows: int | None
    ecg_windows: int | None
    eda_windows: int | None


class Recorded(NamedTuple):
    """What places a recording in time."""

    participant_id: int
    activity_id: int | None
    signal: str
    started_at: datetime | None
    clock_offset_s: float
    duration_s: float


def span_of(activity: Activity | Logged, recording: SignalFile | Recorded) -> Span | None:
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


def excluded_spans(recording: SignalFile, exclusions: list[Exclusion]) -> tuple[Span, ...]:
    """What the participant's exclusions take from this recording."""
    return tuple(
        sorted(
            (each.from_s or 0.0, each.to_s or recording.duration_s)
            for each in exclusions
            if each.signal_file_id in (None, recording.id)
        )
    )
