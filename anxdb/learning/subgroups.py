"""How one model does for each group of the people that it scored."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anxdb.learning.metrics import Scored, summarise

# The metrics of fewer would say little, and would come close to describing a person.
LEAST_PEOPLE_IN_SUBGROUP = 5
NOT_RECORDED = "not recorded"
_KEPT = [
    f"{name}{end}"
    for name in ("auroc", "recall_anxious", "recall_non_anxious")
    for end in ("", "_low", "_high")
]


def summarise_subgroups(
    folds: Sequence[Scored], variables: Mapping[str, NDArray[np.str_]], dependence: float
) -> Iterator[dict[str, Any]]:
    """A row for each value of each variable that anyone has. A variable gives a value for each window."""
    edges = np.cumsum([len(fold.score) for fold in folds[:-1]], dtype=int)
    for variable, values in variables.items():
        for value in np.unique(values).tolist() if (values != "").any() else []:
            inside = zip(folds, np.split(values == value, edges), strict=True)
            summary = summarise([fold[rows] for fold, rows in inside if rows.any()], dependence)
            row = {"variable": variable, "subgroup": value or NOT_RECORDED, "people": summary["test_people"]}
            if (summary["test_people"] or 0) < LEAST_PEOPLE_IN_SUBGROUP:
                yield row | {"reason": f"fewer than {LEAST_PEOPLE_IN_SUBGROUP} people"}
            else:
                reason = "only one class" if summary["auroc"] is None else None
                yield row | {name: summary[name] for name in _KEPT} | {"reason": reason}
