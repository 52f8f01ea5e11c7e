-- A row for the present version of each thing that a result can depend on.
-- kind: dataset; baselines or activities (a dataset with its people's baselines, or all they did); or features.
-- name: The dataset or feature recipe.
-- version: A hash. A result is stale once one that it was computed from is no longer here.
with by_participant as (
    select
        a.participant_id,
        string_agg(concat_ws(' ', a.id, a.name, a.session_id, epoch_us(a.started_at), i.inputs_hash), ',' order by a.id)
            as activities
    from record.activities a
    left join activity_inputs i on i.activity_id = a.id
    group by all
),
by_dataset as (
    select dataset, md5(string_agg(activities, ',' order by activity_id)) as activities_hash
    from dataset_activities
    join by_participant using (participant_id)
    group by all
)
select
    unnest(['dataset', 'baselines', 'activities']) as kind,
    d.name,
    md5(concat_ws(' ', d.id, h.data_hash, unnest(['d', 'b' || coalesce(h.baseline_hash, ''), b.activities_hash])))
        as version
from record.datasets d
left join dataset_hashes h on h.dataset = d.name
left join by_dataset b on b.dataset = d.name
union all
select 'features', name, digest from record.feature_recipes
