-- Table 12a. The best models within each dataset and pool.
-- Each tuple is AUROC and the recall (%) of each class. $classes $best
-- Left out if empty: no dataset was tested within itself.

create or replace temp table shown as select * from reported_best where train = test;

select train as "Dataset", * exclude (pair_place, train)
from (
    pivot shown on heading in (select distinct heading from shown order by heading desc)
    using coalesce(first(tuple), '-')
    group by pair_place, train
)
order by pair_place
