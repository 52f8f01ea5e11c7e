-- A column for each dataset and one for each of its classes. `counted` has a `label` of null for the whole dataset.
create or replace temp table shown as
select c.* exclude (dataset, label), 3 * place + coalesce(2 - label, 0) as column_place,
    dataset || case label
        when 1 then ' · ' || positive_class
        when 0 then ' · ' || negative_class || if(lower(negative_class) = lower(positive_class), ' (label 0)', '')
        else ''
    end as heading
from counted c
join reported_datasets using (dataset);

-- include: pivot empty=0
