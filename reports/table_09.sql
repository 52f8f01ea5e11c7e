-- Table 9. Windows in each class, for each dataset and feature set.
-- Counts differ between sets where one signal was unusable and the other was not. $undefined
-- Left out if empty: no window is usable.

create or replace temp table shown as
with counts as (
    select place, label, dataset || ' · ' || if(label = 1, positive_class, negative_class) as heading, feature_set,
        sum(windows) as windows
    from window_counts
    join reported_experiment using (experiment)
    join reported_datasets using (dataset)
    where lost_to is null
    group by all
)
select place, label, heading, false as summary, feature_set, windows::varchar as cell from counts
union all
select place, label, heading, true, 'Mean (SD)', format('{:.0f} ({:.0f})', avg(windows), stddev_pop(windows))
from counts
group by all;

select feature_set as "Feature set", * exclude (summary, feature_set)
from (
    pivot shown on heading in (select heading from shown group by all order by min(place), max(label) desc)
    using coalesce(first(cell), '-')
    group by summary, feature_set
)
order by summary, feature_set
