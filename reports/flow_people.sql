-- People, from enrolled to analysed.
-- Each person is counted under the first reason that applies. Someone is analysed if any feature set can use one
-- of their windows.

create or replace temp table shown as
with counts as (select * from window_counts join reported_experiment using (experiment)),
kept as (select * from counts where lost_to is null),
reached as (
    select
        r.place, r.dataset, p.person_id,
        max(case
            when p.excluded then 1
            when a.activity_id is null then 2
            when a.label is null then 3
            when a.activity_id not in (select activity_id from activity_inputs) then 4
            when a.activity_id not in (select activity_id from counts where dataset = r.dataset) then 5
            when a.activity_id not in (select activity_id from kept where dataset = r.dataset) then 6
            else 7
        end) as step
    from reported_datasets r
    join datasets d using (dataset)
    join participants p on p.cohort = d.cohort
    left join activities a on a.participant_id = p.participant_id
        and coalesce(list_contains(from_json(d.activity_names, '["varchar"]'), a.activity), true)
    group by all
)
select
    step as row_place,
    [
        'Enrolled', 'Lost: excluded by staff', 'Lost: did not do the activity', 'Lost: no label', 'Lost: no recording',
        'Lost: no window (too short, or not extracted)', 'Lost: no usable window', 'Analysed'
    ][step + 1] as "People",
    place as column_place, dataset as heading, count(*) as cell
from (select place, dataset, unnest([0, step]) as step from reached)
group by all;

-- include: pivot empty=0
