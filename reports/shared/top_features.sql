-- The three largest effects of each dataset in `selected`, side by side.
create or replace temp table shown as
select rank as row_place, rank as "Rank",
    6 * place + unnest(range(6)) as column_place,
    dataset || ' · ' || unnest(['Feature', 'n', 't', 'df', 'd', '95% interval']) as heading,
    unnest([
        feature || if(p < 0.05, '*', ''),
        if(paired, n_anxious || ' pairs', n_anxious || ', ' || n_non_anxious),
        format_estimate(t, null),
        format_estimate(degrees_of_freedom, null),
        format_estimate(cohens_d, null),
        format('({:.2f} to {:.2f})', cohens_d_low, cohens_d_high)
    ]) as cell
from (select *, row_number() over (partition by dataset order by abs(cohens_d) desc, feature) as rank from selected)
join reported_datasets using (dataset)
where rank <= 3;

-- include: pivot empty=null
