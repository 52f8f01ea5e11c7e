-- Table 12c. The best models across activities.
-- Each tuple is AUROC and the recall (%) of each class. $classes $best $overlap
-- Left out if empty: there is no Table 8.

create or replace temp table shown as
select *, 'Test ' || test || ' · ' || heading as column_name from reported_best where design = 'across activities';

select train as "Train", * exclude (train)
from (
    pivot shown on column_name in (
        select column_name from shown group by column_name, test, family order by test, family desc
    )
    using coalesce(first(tuple), '-')
    group by train
)
order by train
