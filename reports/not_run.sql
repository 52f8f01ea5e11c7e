-- Cells with no result.
-- Left out if empty: every cell ran, and every train and test has an answer.

with missing as (
    select train, test, reason, count(*) as cells
    from results
    join reported_experiment using (experiment_id)
    where reason is not null
    group by all
    union all
    select train, test, reason, null
    from reported_answers
    semi join reported_cells using (train, test)
    where reason is not null
)
select
    reason as "Reason",
    string_agg(if(train = test, train, train || ' → ' || test), ', ' order by pair_place) as "Where",
    sum(cells)::bigint as "Cells"
from (select train, test, reason, sum(cells) as cells from missing group by all)
join reported_pairs using (train, test)
group by reason
order by min(pair_place), reason
