-- A row for each set of numbers that `anxdb report` has computed for an experiment.
-- description_id: Key of the set. Experiments with the same data and settings share one.
-- part: classes (window_counts, feature_tests), similarity (tsne_points, dataset_distances) or recipes (recipe_steps).
-- inputs_hash: A hash of its data and settings.
select
    e.name as experiment,
    d.part,
    d.inputs_hash,
    v.stale,
    l.description_id,
    l.experiment_id
from record.described_experiments l
join record.descriptions d on d.id = l.description_id
join record.experiments e on e.id = l.experiment_id
join live.staleness v on v.inputs = l.inputs
order by l.id
