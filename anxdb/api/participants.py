"""Enrolling people, and defining datasets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from anxdb.api.queries import Queries
from anxdb.api.results import DatasetClasses, Enrolment
from anxdb.db.tables.base import now

if TYPE_CHECKING:
    from pandas import DataFrame

    from anxdb.db.tables.people import Dataset


class Participants(Queries):
    """The methods of `Study` that enrol participants and define datasets."""

    def participant_add(
        self,
        code: str,
        *,
        cohort: str = "lab",
        person: str | None = None,
        age: float | None = None,
        gender: str | None = None,
        home_location: str | None = None,
        consent: bool = False,
    ) -> Enrolment:
        """Enrol a participant under a code. Never use their name.

        Parameters
        ----------
        code : unique in the cohort, in any letter case.
        cohort : the population that they belong to. A new name makes a new cohort.
        person : an identifier that links one person's enrolments across cohorts.
        age : in years.
        gender, home_location : as recorded, such as female and urban.
        consent : record that they have consented, now.

        Examples
        --------
        >>> study.participant_add("P31", age=21, gender="female", consent=True)
        """
        from anxdb.lab.cohorts import ensure_cohort
        from anxdb.lab.participants import enrol_new

        details = _given(consent, person=person, age=age, gender=gender, home_location=home_location)
        with self.write() as db:
            enrolled = enrol_new(db, ensure_cohort(db, cohort), code, **details)
            return Enrolment(enrolled.code, enrolled.cohort.name)

    def participant_edit(
        self,
        participant: str,
        *,
        cohort: str | None = None,
        code: str | None = None,
        person: str | None = None,
        age: float | None = None,
        gender: str | None = None,
        home_location: str | None = None,
        consent: bool = False,
        reason: str | None = None,
    ) -> Enrolment:
        """Correct a participant's code or details. What is left out stays, and an empty text clears it.

        Parameters
        ----------
        participant : their present code.
        cohort : needed only if the code is in more than one.
        code : a new code. Changing it changes no result.
        person, age, gender, home_location, consent : as for `participant_add`.
        reason : why, for the audit trail.

        Examples
        --------
        >>> study.participant_edit("P31", age=22, reason="misread form")
        """
        from anxdb.lab.participants import edit_participant, find_participant

        details = _given(consent, person=person, age=age, gender=gender, home_location=home_location)
        with self.write(reason=reason) as db:
            found = find_participant(db, participant, cohort)
            edit_participant(db, found, code, **details)
            return Enrolment(found.code, found.cohort.name)

    def participant_list(self, *, cohort: str | None = None) -> DataFrame:
        """List the participants, or those of one `cohort`.

        Examples
        --------
        >>> study.participant_list(cohort="lab")
        """
        return self._list("participant", cohort)

    def dataset_add(
        self,
        name: str,
        *,
        cohort: str = "lab",
        activity: str | Sequence[str] = (),
        positive_class: str | None = None,
        negative_class: str | None = None,
    ) -> DatasetClasses:
        """Define a dataset for experiments, from some of a cohort's labelled activities.

        Parameters
        ----------
        name : what experiments will call it.
        cohort : whose activities it takes.
        activity : the name of one, or of several. By default, all that have a label.
        positive_class, negative_class : what labels 1 and 0 mean, if not anxious and non-anxious.

        Examples
        --------
        >>> study.dataset_add("alone", activity=["speech", "interview"])
        """
        from anxdb.lab import cohorts

        with self.write() as db:
            found = cohorts.find_cohort(db, cohort)
            names = cohorts.known_activity_names(
                db, found, [activity] if isinstance(activity, str) else activity
            )
            return _with_classes(cohorts.add_dataset(db, name, found, names), positive_class, negative_class)

    def dataset_edit(
        self,
        name: str,
        *,
        positive_class: str | None = None,
        negative_class: str | None = None,
        reason: str | None = None,
    ) -> DatasetClasses:
        """Say what a dataset's labels mean, for reports.

        Parameters
        ----------
        name : the dataset.
        positive_class, negative_class : what labels 1 and 0 mean.
        reason : why, for the audit trail.

        Examples
        --------
        >>> study.dataset_edit("alone", positive_class="stressed", negative_class="relaxed")
        """
        from anxdb.lab.cohorts import find_dataset

        with self.write(reason=reason) as db:
            return _with_classes(find_dataset(db, name), positive_class, negative_class)

    def dataset_list(self) -> DataFrame:
        """List the datasets, with their class balance.

        Examples
        --------
        >>> study.dataset_list()
        """
        return self._list("dataset")


def _given(consent: bool, **details: Any) -> dict[str, Any]:
    details["consented_at"] = now() if consent else None
    return {name: value for name, value in details.items() if value is not None}


def _with_classes(dataset: Dataset, positive: str | None, negative: str | None) -> DatasetClasses:
    from anxdb.lab.cohorts import name_classes

    name_classes(dataset, positive, negative)
    return DatasetClasses(dataset.name, dataset.positive_class, dataset.negative_class)
