-- A row for each train and test at each step from the paper's settings to the default ones, with one fixed model.
-- step: 0 has the paper's settings, and each later step changes one more.
-- change: What this step changed.
select d.experiment, s.* exclude (id, description_id), d.stale
from record.recipe_steps s
join descriptions d using (description_id)
order by d.experiment_id, s.id
