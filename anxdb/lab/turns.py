"""Running a session from its protocol: whose turn it is, the four buttons, and undo.

A turn's state is read from the record each time, so it survives a restart and follows changes made elsewhere.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from anxdb.db.tables.activities import Activity
from anxdb.db.tables.console import Press
from anxdb.db.tables.people import LabSession, Seat
from anxdb.errors import AnxdbError
from anxdb.lab.activities import delete_activity, edit_activity, start_activity
from anxdb.lab.protocols import load_protocol
from anxdb.protocols import Protocol, ProtocolStep

State = Literal["waiting", "preparing", "running", "done", "skipped"]

_PRESSED_WHEN: dict[str, tuple[State, ...]] = {
    "prepare": ("waiting", "skipped"),
    "start": ("waiting", "preparing", "skipped"),
    "stop": ("running",),
    "skip": ("waiting", "preparing"),
}


@dataclass(frozen=True)
class Turn:
    """A step of the protocol, for the whole group or for one seat."""

    position: int
    step: ProtocolStep
    seats: list[Seat]
    activities: list[Activity]
    presses: list[Press]

    @property
    def participant_id(self) -> int | None:
        return None if self.step.together else self.seats[0].participant_id

    @property
    def key(self) -> str:
        return f"{self.position}-{self.participant_id or 'all'}"

    @property
    def running(self) -> list[Activity]:
        return [activity for activity in self.activities if activity.started_at and not activity.ended_at]

    @property
    def state(self) -> State:
        if self.activities:
            return "running" if self.running else "done"
        if self.presses and self.presses[-1].button == "prepare":
            return "preparing"
        return "skipped" if self.presses and self.presses[-1].button == "skip" else "waiting"

    @property
    def since(self) -> datetime | None:
        """When the timer that is now counting began."""
        if self.running:
            return self.running[0].started_at
        return self.presses[-1].pressed_at if self.state == "preparing" else None


@dataclass(frozen=True)
class SessionProgress:
    """A session's turns in the protocol's order."""

    protocol: Protocol
    turns: list[Turn]

    @property
    def under_way(self) -> Turn | None:
        """The turn whose timer is counting."""
        return self._first("running") or self._first("preparing")

    def current(self, chosen: str | None = None) -> Turn | None:
        """The turn under way, or else the one chosen out of order, or else the next."""
        wanted = (turn for turn in self.turns if turn.key == chosen and turn.state != "done")
        return self.under_way or next(wanted, None) or self._first("waiting")

    @property
    def last_pressed(self) -> Turn | None:
        """The turn whose last press is the one that undo would take back."""
        pressed = (turn for turn in self.turns if turn.presses)
        return max(pressed, key=lambda turn: turn.presses[-1].id, default=None)

    @property
    def unanswered(self) -> list[Activity]:
        """Finished activities that still need their questionnaire."""
        done = (each for turn in self.turns if turn.state == "done" for each in turn.activities)
        return [
            each
            for each in done
            if not each.response and self.protocol.asks_after(each.name, each.stated_label)
        ]

    def _first(self, state: State) -> Turn | None:
        return next((turn for turn in self.turns if turn.state == state), None)


def read_progress(db: Session, session: LabSession) -> SessionProgress:
    """Match what has been logged in a session to the turns of its protocol."""
    logged = select(Activity).filter_by(session_id=session.id).options(selectinload(Activity.response))
    unmatched = list(db.scalars(logged.order_by(Activity.started_at.nulls_last(), Activity.id)))
    presses = db.scalars(select(Press).filter_by(session_id=session.id).order_by(Press.id)).all()
    started_in = {press.pressed_at: press.step for press in presses if press.button == "start"}
    protocol, turns = load_protocol(db, session.protocol), []
    for position, step in enumerate(protocol.activities, 1):
        groups = [list(session.seats)] if step.together else [[seat] for seat in session.seats]
        for seats in filter(None, groups):
            turn = Turn(position, step, seats, [], [])
            own = (position, turn.participant_id)
            turn.presses.extend(press for press in presses if (press.step, press.participant_id) == own)
            for seat in seats:
                # A protocol may repeat a name. An activity started by a button belongs to that button's step.
                candidates = (
                    activity
                    for activity in unmatched
                    if (activity.participant_id, activity.name) == (seat.participant_id, step.name)
                    and (not activity.started_at or started_in.get(activity.started_at, position) == position)
                )
                if activity := next(candidates, None):
                    unmatched.remove(activity)
                    turn.activities.append(activity)
            turns.append(turn)
    return SessionProgress(protocol, turns)


def press(db: Session, session: LabSession, key: str, button: str, at: datetime) -> None:
    """Press a turn's button. A press that has already had its effect, as in a double click, does nothing."""
    run = _open_run(db, session)
    turn = next((turn for turn in run.turns if turn.key == key), None)
    if turn is None or button not in _PRESSED_WHEN:
        raise AnxdbError(f"Session {session.code} has no such step now. Check who is seated, and try again.")
    if turn.state not in _PRESSED_WHEN[button]:
        return
    if button != "stop" and run.under_way and run.under_way is not turn:
        raise AnxdbError(f"The {run.under_way.step.name} is under way. Finish that first.")
    if button == "start":
        for seat in turn.seats:
            start_activity(db, seat.participant, turn.step.name, session, at)
    elif button == "stop":
        for activity in turn.running:
            edit_activity(db, activity, ended_at=at)
    place = {"session_id": session.id, "step": turn.position, "participant_id": turn.participant_id}
    db.add(Press(**place, button=button, pressed_at=at))
    db.flush()


def undo(db: Session, session: LabSession, press_id: int) -> None:
    """Take back a press if it is the latest, so that asking twice takes back only one."""
    turn = _open_run(db, session).last_pressed
    if turn is None or turn.presses[-1].id != press_id:
        return
    last = turn.presses[-1]
    if answered := next((activity for activity in turn.activities if activity.response), None):
        raise AnxdbError(
            f"{answered.participant.code}'s {answered.name} already has its answers, so it was not undone. "
            "Open the activity to correct its times."
        )
    for activity in turn.activities:
        if last.button == "start":
            delete_activity(db, activity)
        elif last.button == "stop" and activity.ended_at == last.pressed_at:
            edit_activity(db, activity, ended_at=None)
    db.delete(last)
    db.flush()


def _open_run(db: Session, session: LabSession) -> SessionProgress:
    if session.closed_at:
        raise AnxdbError(f"Session {session.code} is closed. Reopen it first.")
    return read_progress(db, session)
