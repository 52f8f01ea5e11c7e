-- A row for each train and test of the reported experiment.
-- design: within, within a pool, across activities (of the home cohort), to outside, from outside, or other.
-- pair_place: Its order in tables and figures.
-- pair: Its column heading.
-- has_result: Whether any of its cells could run.
with pairs as (
    select train, test, train_datasets, test_datasets, bool_or(reason is null) as has_result
    from results
    join reported_experiment using (experiment_id)
    group by all
)
select
    p.train,
    p.test,
    p.train_datasets,
    p.test_datasets,
    case
        when p.train = p.test then if(a.dataset is null, 'within a pool', 'within')
        when a.home and b.home then 'across activities'
        when a.home and not b.home then 'to outside'
        when b.home and not a.home then 'from outside'
        else 'other'
    end as design,
    row_number() over (order by a.place, length(p.train), p.train, b.place, length(p.test), p.test) as pair_place,
    if(p.train = p.test, p.train, 'Train ' || p.train || ' · Test ' || p.test) as pair,
    p.has_result
from pairs p
left join reported_datasets a on a.dataset = p.train
left join reported_datasets b on b.dataset = p.test
order by pair_place
