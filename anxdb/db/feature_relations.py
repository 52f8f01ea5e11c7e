"""One wide relation for each feature recipe."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from anxdb.db.catalog import sql_text
from anxdb.db.models.features import FeatureDefinition, StoredRecipe
from anxdb.db.stored_relations import parquet_query

# What a feature file holds before the features themselves.
_STORED_COLUMNS = {
    "participant_id": "bigint",
    "activity_id": "bigint",
    "start_s": "double",
    "ecg_usable": "boolean",
    "ecg_problem": "varchar",
    "ecg_coverage": "double",
    "corrected_share": "double",
    "eda_usable": "boolean",
    "eda_problem": "varchar",
    "eda_coverage": "double",
}

# A file keeps a changed activity's old rows until the next extraction, so they are filtered out here.
_QUERY = """
select
    a.cohort, a.participant, a.session, a.activity, a.activity_id, f.start_s, a.label, a.older_method,
    f.* exclude (participant_id, activity_id, start_s)
from ({files}) f
join (
    select activities.*, e.older_method
    from activities
    join extractions e using (activity_id)
    where e.relation = {relation} and (not e.stale or e.older_method)
) a using (participant_id, activity_id)
"""


def feature_relations(db: Session) -> dict[str, Callable[[], str]]:
    """For each relation's name, a function that writes its query. `features` is there from the start."""
    stored = db.execute(select(StoredRecipe.relation, StoredRecipe.collection))
    collections = {"features": "features/default"} | {row.relation: row.collection for row in stored}
    return {name: partial(_query, db, name, collection) for name, collection in collections.items()}


def _query(db: Session, relation: str, collection: str) -> str:
    names = db.scalars(select(FeatureDefinition.name).order_by(FeatureDefinition.id))
    files = parquet_query(db, collection, _STORED_COLUMNS | dict.fromkeys(names, "double"))
    return _QUERY.format(files=files, relation=sql_text(relation))
