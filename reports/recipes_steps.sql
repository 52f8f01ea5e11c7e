-- What each difference between the two recipes is worth.
-- From the paper's best models to the default's, one change at a time, as means over the same train and test pairs
-- (with the change from the row above). The middle rows refit one fixed model. What a change is worth depends on
-- that model and on the order of the changes; a flexible model gains more from seeing its test people.
-- Left out if empty: it needs an experiment of the paper recipe and one of the default, on the same datasets.

with steps as (
    select step, change, train, test, auroc, recall_anxious
    from recipe_steps
    join reported_experiment using (experiment)
    union all
    select
        if(experiment_id = paper_id, -1, 99),
        if(experiment_id = paper_id, 'Paper recipe: the best model on test', 'Default recipe: choose on training people'),
        train, test, auroc, recall_anxious
    from choices
    join reported_recipes on experiment_id in (paper_id, default_id)
    where overall and auroc is not null
),
complete as (from steps qualify count(*) over (partition by train, test) = count(distinct step) over ()),
means as (
    select step, change, if(train = test, 'Within datasets', 'Across datasets') as design,
        unnest(['AUROC', 'Recall (%) of label 1']) as measure, unnest([avg(auroc), 100 * avg(recall_anxious)]) as value
    from complete
    group by step, change, design
),
cells as (
    select step, change, design || ' · ' || measure as heading, format('{:.2f}', value)
        || coalesce(format(' ({:+.2f})', value - lag(value) over (partition by design, measure order by step)), '') as cell
    from means
)
select change as "Step", * exclude (step, change)
from (pivot cells on heading using first(cell) group by step, change)
order by step
