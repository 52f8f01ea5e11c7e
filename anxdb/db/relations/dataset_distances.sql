-- A row for each pair of datasets on each feature set, as `anxdb report` measured it.
-- first_dataset: One dataset of the pair.
-- second_dataset: The other.
-- otdd: Their optimal transport dataset distance, on standardised features: 0 if they are the same.
select d.experiment, t.* exclude (id, description_id), d.stale
from record.dataset_distances t
join descriptions d using (description_id)
order by d.experiment_id, t.id
