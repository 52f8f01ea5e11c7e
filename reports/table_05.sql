-- Table 5. The three features that differ most between the classes, by Cohen's d.
-- Each person counts by their mean. The test is paired where most people have both labels, and Welch's otherwise.
-- A positive value means higher in $first. * marks p < 0.05 after Holm's correction for the number of features.
-- $classes
-- Left out if empty: no dataset has two people in each class.

create or replace temp table shown as
select
    place,
    row_number() over (partition by dataset order by abs(cohens_d) desc, feature) as "Rank",
    unnest([1, 2, 3]) as part,
    dataset || ' · ' || unnest(['Feature', 't', 'd']) as heading,
    unnest([feature || if(p_holm < 0.05, '*', ''), format('{:.2f}', t), format('{:.2f}', cohens_d)]) as cell
from feature_tests
join reported_experiment using (experiment)
join reported_datasets using (dataset)
where compares = 'people'
qualify "Rank" <= 3;

pivot shown on heading in (select heading from shown group by heading, place, part order by place, part)
using first(cell)
group by "Rank"
order by "Rank"
