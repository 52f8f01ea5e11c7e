"""The reported experiment: its recipes, datasets and headline results."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import duckdb

from anxdb.db.query import fetch_rows

EXPERIMENT_QUERIES = (
    "select e.* from experiments e semi join reported_experiment using (experiment_id)",
    "from reported_datasets order by place",
    "from reported_answers order by pair_place",
    "select name, settings from record.feature_recipes",
    """select bool_or(capped) as capped, bool_or(pooled) as pooled,
        min(folds) filter (train = test) as fewest_folds
    from results join reported_experiment using (experiment_id)""",
    "select distinct chosen_on from choices join reported_experiment using (experiment_id)",
)


@dataclass(frozen=True)
class ReportedExperiment:
    """Rows of `experiments`, `reported_datasets` and `reported_answers`, and the stored recipes."""

    experiment: dict[str, Any]
    datasets: list[dict[str, Any]]
    answers: list[dict[str, Any]]
    recipe: dict[str, Any]
    feature_recipe: dict[str, Any]
    versions: dict[str, str]
    cells: dict[str, Any]
    chosen_on: set[str]
    caveats: Sequence[str]

    @classmethod
    def read(cls, duck: duckdb.DuckDBPyConnection, caveats: Sequence[str]) -> Self:
        [experiment], datasets, answers, stored, [cells], bases = (
            fetch_rows(duck, each) for each in EXPERIMENT_QUERIES
        )
        recipe = json.loads(experiment["recipe"])
        features = next(json.loads(row["settings"]) for row in stored if row["name"] == recipe["features"])
        versions = json.loads(experiment["versions"])
        chosen_on = {row["chosen_on"] for row in bases}
        return cls(experiment, datasets, answers, recipe, features, versions, cells, chosen_on, caveats)

    @property
    def simulated(self) -> list[str]:
        return [each["dataset"] for each in self.datasets if each["simulated"]]

    @property
    def stale(self) -> bool:
        """Whether the data have changed since the run, or some of its cells have been erased."""
        return bool(self.experiment["stale"] or self.experiment["cells"] < self.experiment["planned_cells"])

    @property
    def warning(self) -> str:
        """The warning that goes on every table and figure."""
        simulated = (
            "Simulated data." if len(self.simulated) == len(self.datasets) else "Partly simulated data."
        )
        return " ".join([simulated] * bool(self.simulated) + ["Stale results."] * self.stale)
