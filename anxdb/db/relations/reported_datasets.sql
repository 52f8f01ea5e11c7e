-- A row for each dataset that the reported experiment uses, alone or in a pool. Before any experiment, for all.
-- people: How many people have a labelled activity in it.
-- place: Its order in tables and figures.
-- home: Whether it is from the study's own cohort: lab, or else the experiment's first.
with named as (
    select distinct unnest(train_datasets || test_datasets) as dataset
    from results
    join reported_experiment using (experiment_id)
),
used as (
    select d.*, row_number() over (order by d.cohort <> 'lab', d.dataset_id) as place
    from datasets d
    where not exists (select 1 from record.experiments) or d.dataset in (select dataset from named)
)
select dataset, place, cohort, cohort = first(cohort) over (order by place) as home, label_source,
    people, positive_class, negative_class, simulated
from used
order by place
