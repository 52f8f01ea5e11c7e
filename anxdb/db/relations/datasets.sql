-- A row for each dataset: a named choice of labelled activities.
-- dataset_id: Key of the dataset.
-- activity_names: The tasks that it takes, as JSON. NULL takes all that have a label.
-- label_source: Where its labels come from.
-- positive_class: What label 1 means.
-- negative_class: What label 0 means.
-- people: How many people have a labelled activity in it.
-- anxious: How many of its activities have label 1.
-- non_anxious: How many have label 0.
select
    d.id as dataset_id,
    d.name as dataset,
    c.name as cohort,
    d.activity_names,
    string_agg(distinct a.label_source, ' and ' order by a.label_source) as label_source,
    d.positive_class,
    d.negative_class,
    count(distinct a.person_id) as people,
    count(*) filter (a.label = 1) as anxious,
    count(*) filter (a.label = 0) as non_anxious,
    c.simulated
from record.datasets d
join record.cohorts c on c.id = d.cohort_id
left join dataset_activities a on a.dataset = d.name
group by all
order by d.id
