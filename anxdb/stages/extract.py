"""The extraction stage: find the activities that lack features, compute those, store them."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from anxdb.db.catalog import sql_text
from anxdb.db.locks import exclusively
from anxdb.db.models.features import FeatureDefinition, StoredRecipe
from anxdb.db.models.recordings import StoredFile
from anxdb.db.study import Study
from anxdb.features.definitions import FEATURES
from anxdb.features.recipe import FeatureRecipe
from anxdb.parallel import Workers
from anxdb.progress import track

# A row for each recording of each activity.
Cuts = list[dict[str, Any]]

_PENDING = """
select s.*, i.inputs_hash, a.participant, a.activity
from activity_signals s
join activity_inputs i using (activity_id)
join activities a using (activity_id)
where activity_id not in (select activity_id from extractions where relation = {relation} and not stale)
order by s.participant_id, activity_id, s.signal_file_id
"""


def extract(study: Study, recipe: FeatureRecipe, workers: Workers | None = None) -> int:
    """Compute the features that are missing or stale, and return how many activities that was.

    Each participant is stored in one transaction, so a run that is killed goes on where it stopped.
    """
    with exclusively(study.root, "compute"):
        stored = _register(study, recipe)
        pending = _pending_by_participant(study, recipe)
        if not pending:
            return 0
        # Imported only when there is work, since numba and SciPy take a second to load.
        from anxdb.stages.feature_files import compute, gather, store

        tasks = (gather(study, recipe, stored, cuts) for cuts in pending)
        results = (workers or Workers()).map(compute, tasks, prefer="threads")
        return sum(store(study, stored, each) for each in track(results, "Extracting", len(pending)))


def store_definitions(db: Session) -> None:
    """Make the record's feature dictionary this version's."""
    rows = [asdict(feature) for feature in FEATURES]
    columns = (getattr(FeatureDefinition, key) for key in rows[0])
    stored = db.execute(select(*columns).order_by(FeatureDefinition.id)).mappings()
    if [dict(row) for row in stored] != rows:
        db.execute(delete(FeatureDefinition))
        db.execute(insert(FeatureDefinition).execution_options(render_nulls=True), rows)


def _register(study: Study, recipe: FeatureRecipe) -> StoredRecipe:
    """Record the recipe. If its settings have changed, everything made under the old ones is dropped."""
    with study.write() as db:
        store_definitions(db)
        stored = db.scalar(select(StoredRecipe).where(StoredRecipe.relation == recipe.relation))
        if stored is None:
            stored = StoredRecipe(relation=recipe.relation, collection=f"features/{recipe.key}")
        elif stored.digest != recipe.fingerprint:
            db.execute(delete(StoredFile).where(StoredFile.collection == stored.collection))
        stored.name, stored.digest, stored.settings = recipe.name, recipe.fingerprint, recipe.model_dump()
        db.add(stored)
    return stored


def _pending_by_participant(study: Study, recipe: FeatureRecipe) -> list[Cuts]:
    by_participant = defaultdict(list)
    for cut in study.rows(_PENDING.format(relation=sql_text(recipe.relation))):
        by_participant[cut["participant_id"]].append(cut)
    return list(by_participant.values())
