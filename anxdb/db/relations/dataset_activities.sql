-- A row for each labelled activity of each dataset.
-- dataset: The dataset's name.
select d.name as dataset, a.*
from record.datasets d
join record.cohorts c on c.id = d.cohort_id
join activities a on a.cohort = c.name
where a.label is not null
    and coalesce(list_contains(from_json(d.activity_names, '["varchar"]'), a.activity), true)
order by d.id, a.activity_id
