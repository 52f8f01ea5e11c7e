-- A row for each dataset that has a labelled, recorded activity. Results are stale once these change.
-- data_hash: Changes with the dataset's activities, people, labels, samples or exclusions.
-- baseline_hash: Changes with the samples of its participants' baseline activities.
with baselines as (
    select a.participant_id, string_agg(i.inputs_hash, ',' order by a.id) as inputs_hash
    from record.activities a
    join activity_inputs i on i.activity_id = a.id
    where a.name = 'baseline'
    group by all
)
select
    d.dataset,
    md5(string_agg(concat_ws(' ', d.activity_id, d.person_id, d.label, i.inputs_hash), ',' order by d.activity_id))
        as data_hash,
    md5(string_agg(coalesce(b.inputs_hash, ''), ',' order by d.activity_id)) as baseline_hash
from dataset_activities d
join activity_inputs i using (activity_id)
left join baselines b on b.participant_id = d.participant_id
group by d.dataset
