"""A cohort as participants by activities: what is missing or poor, and the balance of the classes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from anxdb.db.models.activities import Activity
from anxdb.db.models.features import Extraction, StoredRecipe
from anxdb.db.models.people import Cohort, Dataset, Participant
from anxdb.db.models.recordings import Exclusion, SignalFile
from anxdb.lab.cohorts import DEFAULT_COHORT
from anxdb.lab.protocols import load_protocol
from anxdb.web.placement import Logged, Recorded, span_of

POOR_BELOW = 0.5
PARTICIPANTS_AT_ONCE = 300
# A device's own RR intervals stand in for an ECG.
KIND_OF = {"ecg": "ecg", "rr": "ecg", "eda": "eda"}

Query = Select[*tuple[Any, ...]]
Fields = TypeVar("Fields", Logged, Recorded)

_RECORDINGS = select(*(getattr(SignalFile, name) for name in Recorded._fields))
_DEFAULT_RECIPE = select(StoredRecipe.id).filter_by(relation="features").scalar_subquery()
_ACTIVITIES = (
    select(*(getattr(Extraction if name.endswith("windows") else Activity, name) for name in Logged._fields))
    .select_from(Activity)
    .outerjoin(
        Extraction, (Extraction.activity_id == Activity.id) & (Extraction.recipe_id == _DEFAULT_RECIPE)
    )
    .order_by(Activity.id)
)


@dataclass(frozen=True)
class Standing:
    """How an activity stands: in words, and as good, warn, bad, running or nothing."""

    activity_id: int
    words: str
    tone: str


@dataclass(frozen=True)
class Line:
    """A participant's activities, by name."""

    id: int
    code: str
    activities: dict[str, list[Standing]]


@dataclass(frozen=True)
class Balance:
    """How many of a dataset's activities are in each class."""

    dataset: Dataset
    positive: int
    negative: int


class Overview:
    """What is expected of a cohort: the lab's protocol, or else what most of its people did."""

    def __init__(self, db: Session, cohort: Cohort) -> None:
        self.db, self.cohort = db, cohort
        people = select(Participant.id, Participant.code).filter_by(cohort_id=cohort.id)
        self.people = db.execute(people.order_by(Participant.folded_code)).all()
        tally = self._own(select(Activity.name, Activity.label.label("class"), func.count()))
        self._tally = db.execute(tally.group_by(Activity.name, "class").order_by(func.min(Activity.id))).all()
        done: dict[str, int] = defaultdict(int)
        for name, _, count in self._tally:
            done[name] += count
        if cohort.name == DEFAULT_COHORT:
            steps = load_protocol(db).activities
            self.expected = [step.name for step in steps]
            self._rated = {step.name for step in steps if step.rated}
        else:
            self.expected = [name for name, count in done.items() if count > len(self.people) / 2]
            self._rated = {name for name, label, _ in self._tally if label is not None}
        self.columns = list(dict.fromkeys([*self.expected, *done]))
        signals = db.scalars(self._own(select(SignalFile.signal)).distinct())
        self._kinds = sorted({KIND_OF[signal] for signal in signals})

    def balance(self) -> list[Balance]:
        """Each dataset that has any label."""

        def count(dataset: Dataset, wanted: int) -> int:
            names = dataset.activity_names or self.columns
            return sum(count for name, label, count in self._tally if label == wanted and name in names)

        datasets = self.db.scalars(select(Dataset).filter_by(cohort_id=self.cohort.id).order_by(Dataset.id))
        balances = (Balance(dataset, count(dataset, 1), count(dataset, 0)) for dataset in datasets)
        return [each for each in balances if each.positive or each.negative]

    def lines(self, first: int, most: int, only_flawed: bool) -> list[Line]:
        """Some of the participants, or some of those with anything missing or poor."""
        if not only_flawed:
            return list(self._lines(self.people[first : first + most]))
        starts = range(0, len(self.people), PARTICIPANTS_AT_ONCE)
        every = (line for at in starts for line in self._lines(self.people[at : at + PARTICIPANTS_AT_ONCE]))
        return list(islice(filter(self._is_flawed, every), first, first + most))

    def _own(self, query: Query) -> Query:
        return query.join(Participant).where(Participant.cohort_id == self.cohort.id)

    def _is_flawed(self, line: Line) -> bool:
        tones = {each.tone for standings in line.activities.values() for each in standings}
        return bool(tones & {"warn", "bad"}) or not line.activities.keys() >= set(self.expected)

    def _lines(self, people: Sequence[tuple[int, str]]) -> Iterator[Line]:
        ids = [participant_id for participant_id, _ in people]
        recordings = self._by_participant(Recorded, _RECORDINGS.where(SignalFile.participant_id.in_(ids)))
        activities = self._by_participant(Logged, _ACTIVITIES.where(Activity.participant_id.in_(ids)))
        excluded = set(self.db.scalars(select(Exclusion.participant_id).filter_by(signal_file_id=None)))
        for participant_id, code in people:
            by_name = defaultdict(list)
            for activity in activities[participant_id]:
                standing = self._judge(activity, recordings[participant_id], participant_id in excluded)
                by_name[activity.name].append(Standing(activity.id, *standing))
            yield Line(participant_id, code, dict(by_name))

    def _by_participant(self, kind: type[Fields], query: Query) -> dict[int, list[Fields]]:
        rows = defaultdict(list)
        for each in map(kind._make, self.db.connection().execute(query).all()):
            rows[each.participant_id].append(each)
        return rows

    def _judge(self, activity: Logged, recordings: list[Recorded], is_excluded: bool) -> tuple[str, str]:
        if is_excluded:
            return "excluded", ""
        if activity.started_at and not activity.ended_at:
            return "running", "running"
        held = {KIND_OF[each.signal] for each in recordings if span_of(activity, each)}
        lacking = (
            [f"no {kind.upper()}" for kind in self._kinds if kind not in held] if held else ["no recording"]
        )
        if activity.label is None and activity.name in self._rated:
            lacking.append("no label")
        if activity.windows == 0:
            lacking.append("too short")
        usable = {"ecg": activity.ecg_windows, "eda": activity.eda_windows}
        poor = [
            f"poor {kind.upper()}"
            for kind in sorted(held)
            if activity.windows and (usable[kind] or 0) < POOR_BELOW * activity.windows
        ]
        if poor or lacking:
            return ", ".join(poor + lacking), "bad" if poor else "warn"
        return ("good", "good") if activity.windows else ("not extracted", "")
