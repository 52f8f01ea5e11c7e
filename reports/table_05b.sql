-- Table 5b. Table 5 as the paper computes it, over windows.
-- Overlapping windows are treated as independent, and * marks p < 0.05 with no correction. Both overstate the
-- evidence: use this table only to compare with the paper.
-- Left out if empty: it is given only for experiments that follow the paper.

create or replace temp table shown as
select
    place,
    row_number() over (partition by dataset order by abs(cohens_d) desc, feature) as "Rank",
    unnest([1, 2, 3]) as part,
    dataset || ' · ' || unnest(['Feature', 't', 'd']) as heading,
    unnest([feature || if(p_value < 0.05, '*', ''), format('{:.2f}', t), format('{:.2f}', cohens_d)]) as cell
from feature_tests
join reported_experiment using (experiment)
join reported_datasets using (dataset)
where compares = 'windows' and paper_method
qualify "Rank" <= 3;

pivot shown on heading in (select heading from shown group by heading, place, part order by place, part)
using first(cell)
group by "Rank"
order by "Rank"
