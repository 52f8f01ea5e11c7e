-- The three largest effects of each dataset in `selected`, side by side.
create or replace temp table shown as
select rank as row_place, rank as "Rank",
    3 * place + unnest([0, 1, 2]) as column_place,
    dataset || ' · ' || unnest(['Feature', 't', 'd']) as heading,
    unnest([feature || if(p < 0.05, '*', ''), format_estimate(t, null), format_estimate(cohens_d, null)]) as cell
from (select *, row_number() over (partition by dataset order by abs(cohens_d) desc, feature) as rank from selected)
join reported_datasets using (dataset)
where rank <= 3;

-- include: pivot empty=null
