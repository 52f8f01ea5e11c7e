"""Reading stored predictions back as arrays."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb
import numpy as np

from anxdb.arrays import Ints
from anxdb.db.query import snapshot
from anxdb.db.storage import Storage
from anxdb.learning.metrics import Scored

_SCORES = """
select p.evaluation_id, a.person_id, p.label = 1 as anxious, p.score, p.activity_id, p.start_ms
from stored.predictions p
join activities a using (activity_id)
where p.evaluation_id between {first} and {last} and p.evaluation_id in (select unnest([{ids}]))
order by p.evaluation_id, p.activity_id, p.start_ms
"""


@dataclass(frozen=True)
class StoredScores(Scored):
    """Scores with the key of each window."""

    key: Ints


def window_keys(activity: Ints, start_ms: Ints) -> Ints:
    """One number for each window, which sorts by activity and then by time."""
    return (activity << 32) + start_ms


@dataclass(frozen=True)
class Scores:
    """The study's predictions as of one moment."""

    duck: duckdb.DuckDBPyConnection

    def of(self, thresholds: Mapping[int, float]) -> dict[int, StoredScores]:
        """The windows of the evaluations that `thresholds` names. One whose people all withdrew is absent."""
        if not thresholds:
            return {}
        query = _SCORES.format(first=min(thresholds), last=max(thresholds), ids=_listed(thresholds))
        evaluation, person, anxious, score, *place = map(
            np.asarray, self.duck.execute(query).fetchnumpy().values()
        )
        key = window_keys(*place)
        ids, starts, sizes = np.unique(evaluation, return_index=True, return_counts=True)
        parts = {
            int(each): slice(start, start + size)
            for each, start, size in zip(ids, starts, sizes, strict=True)
        }
        return {
            each: StoredScores(
                person[rows], anxious[rows], score[rows], score[rows] > thresholds[each], key[rows]
            )
            for each, rows in parts.items()
        }


@contextmanager
def stored_scores(study: Storage) -> Iterator[Scores]:
    with snapshot(study, _SCORES) as duck:
        yield Scores(duck)


def _listed(ids: Iterable[int]) -> str:
    return ", ".join(str(int(each)) for each in ids)
