-- Table 1. Participants.
-- People with a labelled, recorded activity in the datasets analysed, less those whom staff excluded.
-- Left out if empty: no one has a labelled, recorded activity.

with analysed as (
    select * from participants
    where not excluded and participant_id in (
        select participant_id
        from dataset_activities
        join reported_datasets using (dataset)
        semi join activity_inputs using (activity_id)
    )
),
counted as (
    select cohort, field, value, count(*) as people
    from analysed unpivot (value for field in (gender, home_location))
    group by all
),
listed as (
    select cohort, field, string_agg(people || ' ' || value, ', ' order by people desc, value) as counts
    from counted
    group by all
)
select
    a.cohort as "Cohort",
    count(*) as "Participants",
    coalesce(format('{:.1f} ({:.2f})', avg(age), stddev_samp(age)), '-') as "Age, mean (SD)",
    coalesce(any_value(g.counts), '-') as "Gender",
    coalesce(any_value(h.counts), '-') as "Home location"
from analysed a
left join listed g on g.cohort = a.cohort and g.field = 'gender'
left join listed h on h.cohort = a.cohort and h.field = 'home_location'
group by a.cohort
order by min(participant_id)
