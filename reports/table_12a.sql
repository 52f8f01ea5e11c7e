-- Table 12a. The best models within each dataset and pool.
-- Each tuple is AUROC and the recall (%) of each class. $classes $best $pools
-- Left out if empty: no dataset was tested within itself.

create or replace temp table shown as
select pair_place as row_place, train as "Dataset",
    dense_rank() over (order by heading desc) as column_place, heading, tuple as cell
from reported_best
where train = test;

-- include: pivot
