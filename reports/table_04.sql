-- Table 4. Questionnaire scores of the two classes.
-- Welch's t statistic, Cohen's d on the pooled SD, and the two-sided p-value. Someone who repeated an activity
-- counts once in each class, by their mean. Where the classes are cut from this score, they must differ in it.
-- $classes
-- Left out if empty: no dataset has questionnaire scores that vary, from two people in each class.

with scores as (
    select place, dataset, person_id, a.label, avg(score) as score
    from reported_datasets
    join dataset_activities a using (dataset)
    join paq_responses using (activity_id)
    where score is not null and a.participant_id not in (select participant_id from participants where excluded)
    group by all
),
classes as (
    select place, dataset, label, count(*) as n, avg(score) as mean, var_samp(score) as var from scores group by all
),
tested as (
    select
        a.place, a.dataset, a.n as n1, b.n as n0,
        (a.mean - b.mean) / sqrt(a.var / a.n + b.var / b.n) as t,
        (a.mean - b.mean) / sqrt(((a.n - 1) * a.var + (b.n - 1) * b.var) / (a.n + b.n - 2)) as d,
        (a.var / a.n + b.var / b.n) ^ 2 / ((a.var / a.n) ^ 2 / (a.n - 1) + (b.var / b.n) ^ 2 / (b.n - 1)) as df,
        -- DuckDB has no t distribution. Its two tails are an integral of sin(x) ^ (df - 1), from 0 to this angle.
        atan2(sqrt(df), abs(t)) as angle,
        2 * exp(lgamma((df + 1) / 2) - lgamma(df / 2)) / sqrt(pi()) * angle as scale
    from classes a
    join classes b on b.dataset = a.dataset and a.label = 1 and b.label = 0
    where a.var + b.var > 0
)
select
    dataset as "Dataset",
    n1 || ', ' || n0 as "People in each class",
    t::decimal(12, 2) as "t",
    d::decimal(12, 2) as "Cohen's d",
    if(p < 0.001, '< 0.001', format('{:.3f}', p)) as "p"
from (select *, scale * list_avg([sin(angle * (i + 0.5) / 1000) ^ (df - 1) for i in range(1000)]) as p from tested)
order by place
