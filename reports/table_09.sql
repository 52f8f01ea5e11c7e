-- Table 9. Windows in each class, for each dataset and feature set.
-- Counts differ between sets where one signal was unusable and the other was not. $undefined
-- Left out if empty: no window is usable.

create or replace temp table shown as
with counts as (
    select feature_set, 2 * place - label as column_place,
        dataset || ' · ' || if(label = 1, positive_class, negative_class) as heading, sum(windows)::bigint as windows
    from window_counts
    join reported_experiment using (experiment)
    join reported_datasets using (dataset)
    where lost_to is null and has_result
    group by all
)
select 0 as row_place, feature_set as "Feature set", column_place, heading,
    windows::decimal(18, 0)::union(number decimal(18, 0), text varchar) as cell
from counts
union all
select 1, 'Mean (SD)', column_place, heading, format('{:.0f} ({:.0f})', avg(windows), stddev_pop(windows))
from counts
group by column_place, heading;

-- include: pivot
