-- Windows, from cut to analysed.
-- Only labelled activities are counted. Feature sets that lose the same windows share their rows.
-- Left out if empty: no activity is long enough for a window.

create or replace temp table shown as
with counts as (
    select feature_set, place, dataset, lost_to, sum(windows)::bigint as windows
    from window_counts
    join reported_experiment using (experiment)
    join reported_datasets using (dataset)
    group by all
),
by_set as (
    select feature_set, list((dataset, lost_to, windows) order by place, lost_to) as losses from counts group by all
),
alike as (
    select min(feature_set) as feature_set, string_agg(feature_set, ', ' order by feature_set) as sets
    from by_set
    group by losses
),
steps as (
    select sets, place, dataset, windows,
        unnest([0, if(lost_to is null, 2, 1)]) as step,
        unnest(['Cut', coalesce('Lost: ' || replace(lost_to, ', no signal', ' was not recorded'), 'Analysed')]) as name
    from counts
    join alike using (feature_set)
)
select dense_rank() over (order by sets, step, name) as row_place, if(step = 0, sets, '') as "Feature sets",
    name as "Windows", place as column_place, dataset as heading, sum(windows)::bigint as cell
from steps
group by sets, step, name, place, dataset;

-- include: pivot empty=0
