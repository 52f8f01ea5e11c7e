-- Windows, from cut to analysed.
-- Only labelled activities are counted. Feature sets that lose the same windows share their rows. After each dataset
-- come its classes.
-- Left out if empty: no activity is long enough for a window.

create or replace temp table counted as
with counts as (
    select feature_set, dataset, label, coalesce(lost_to, if(has_result, null, 'no model could run')) as reason,
        sum(windows)::bigint as windows
    from window_counts
    join reported_experiment using (experiment)
    join reported_datasets using (dataset)
    group by all
),
by_set as (
    select feature_set, list((dataset, label, reason, windows) order by dataset, label, reason) as losses
    from counts
    group by all
),
alike as (
    select min(feature_set) as feature_set, string_agg(feature_set, ', ' order by feature_set) as sets
    from by_set
    group by losses
),
steps as (
    select sets, dataset, label, windows,
        unnest([0, if(reason is null, 2, 1)]) as step,
        unnest(['Cut', coalesce('Lost: ' || replace(reason, ', no signal', ' was not recorded'), 'Analysed')]) as name
    from counts
    join alike using (feature_set)
)
select dense_rank() over (order by sets, step, name) as row_place, if(step = 0, sets, '') as "Feature sets",
    name as "Windows", dataset, label, sum(windows)::bigint as cell
from steps
group by grouping sets ((sets, step, name, dataset), (sets, step, name, dataset, label));

-- include: by_class
