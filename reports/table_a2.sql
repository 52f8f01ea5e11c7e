-- Table A.2. Table 8, averaged over its train and test pairs.
-- Mean (sample SD) of each row of Table 8, without its empty cells.
-- Each row named Mean (SD) summarises the means above it that combine the same number of sets.
-- Left out if empty: there is no Table 8.

create or replace temp table shown as
with means as (select * from reported_means where design = 'across activities')
select measure_place, measure, set_count as place, replace(feature_sets, '+', ' + ') as sets, mean, sd from means
union all
select distinct measure_place, measure, 0, 'Baseline', chance, 0 from means
union all
select measure_place, measure, set_count + 0.5, 'Mean (SD)', avg(mean), stddev_samp(mean)
from means
group by all
having count(*) > 1;

select sets as "Feature set", * exclude (place, sets)
from (
    pivot shown on measure in (select measure from shown group by all order by min(measure_place))
    using coalesce(first(format('{:.2f}', mean) || coalesce(format(' ({:.2f})', sd), '')), '-')
    group by place, sets
)
order by place, sets
