-- A row for each sampled window on each feature set's t-SNE map, as `anxdb report` drew it.
-- x: The first coordinate. Only nearness has a meaning.
-- y: The second coordinate.
select d.experiment, p.feature_set, p.dataset, p.x, p.y, p.activity_id, p.start_s, d.stale
from record.tsne_points p
join descriptions d using (description_id)
order by d.experiment_id, p.id
