-- What each difference between the two recipes is worth.
-- From the paper's best models to the default's, one change at a time, as means over the same train and test pairs
-- (with the change from the row above). The middle rows refit one fixed model. What a change is worth depends on
-- that model and on the order of the changes; a flexible model gains more from seeing its test people.
-- $classes
-- Left out if empty: it needs up-to-date experiments of the paper and the default recipe, on the same datasets.

create or replace temp table shown as
with steps as (
    select step, change, train, test, auroc, recall_anxious
    from recipe_steps
    join reported_experiment using (experiment)
    union all
    select
        if(experiment_id = paper_id, -1, 99),
        if(experiment_id = paper_id, 'The paper recipe', 'Choosing on training people: the default recipe'),
        train, test, auroc, recall_anxious
    from choices
    join reported_recipes on experiment_id in (paper_id, default_id)
    where overall and auroc is not null and not stale
),
complete as (
    from steps
    window pair as (partition by train, test)
    qualify count(*) over pair = count(distinct step) over () and min(step) over pair = -1 and max(step) over pair = 99
),
means as (
    select step, change, if(train = test, 'Within datasets', 'Across datasets') as design,
        unnest(['AUROC', 'First recall (%)']) as measure, unnest([avg(auroc), 100 * avg(recall_anxious)]) as value
    from complete
    group by step, change, design
)
select step as row_place, change as "Change", 0 as column_place, design || ' · ' || measure as heading,
    format_estimate(value, format_change(value - lag(value) over (partition by design, measure order by step))) as cell
from means;

-- include: pivot
