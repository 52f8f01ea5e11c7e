-- Table 12c. The best models across activities.
-- Each tuple is AUROC and the recall (%) of each class. $classes $best $overlap
-- Left out if empty: there is no Table 8.

create or replace temp table shown as
select 0 as row_place, train as "Train", dense_rank() over (order by test, family desc) as column_place,
    'Test ' || test || ' · ' || heading as heading, tuple as cell
from reported_best
where design = 'across activities';

-- include: pivot
