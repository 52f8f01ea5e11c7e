-- A row for each fitted model that scored a test set.
-- model_id: Key of the model.
-- fold: The fold that was left out of training. 0 where the whole dataset trained.
-- parameters: The settings of each step of its pipeline, as JSON.
-- features: The features that it reads, after any selection, as JSON.
-- people: People that it was trained on.
-- windows: Windows that it was trained on.
-- weighted: Whether the two classes were given equal weight.
select m.id as model_id, m.experiment_id, e.name as experiment, m.* exclude (id, experiment_id, key)
from record.models m
join record.experiments e on e.id = m.experiment_id
order by m.id
