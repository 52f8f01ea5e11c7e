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
tested as (
    select place, dataset, count_if(label = 1) || ', ' || count_if(label = 0) as people,
        welch_test(list(score) filter (label = 1), list(score) filter (label = 0)) as welch
    from scores
    group by place, dataset
)
select
    dataset as "Dataset",
    people as "People in each class",
    welch.t::decimal(12, 2) as "t",
    welch.cohens_d::decimal(12, 2) as "Cohen's d",
    format_p(welch.p_value) as "p"
from tested
where welch is not null
order by place
