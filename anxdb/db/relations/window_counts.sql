-- A row for each activity of each dataset, feature set and reason for losing windows, as `anxdb report` counted them.
-- feature_set: One set, such as F1.
-- lost_to: Why these windows were not analysed. NULL if they were.
-- windows: How many.
select d.experiment, c.dataset, c.activity_id, c.label, c.feature_set, c.lost_to, c.windows, d.stale
from record.window_counts c
join descriptions d using (description_id)
order by d.experiment_id, c.id
