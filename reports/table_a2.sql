-- Table A.2. Table 8, averaged over its train and test pairs.
-- Mean (sample SD) of each row of Table 8, without its empty cells.
-- Each row named Mean (SD) summarises the means above it that combine the same number of sets.
-- Left out if empty: there is no Table 8.

create or replace temp table selected as
with means as (from reported_means where design = 'across activities')
from means
union all by name
select set_count + 0.5 as set_count, 'Mean (SD)' as feature_sets, measure_place, measure, chance,
    avg(mean) as mean, stddev_samp(mean) as sd
from means
group by all
having count(*) > 1;

-- include: means
