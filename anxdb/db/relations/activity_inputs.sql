-- A row for each activity that has a recording.
-- inputs_hash: Changes exactly when the samples that the activity's features come from do.
select
    activity_id,
    participant_id,
    md5(string_agg(
        concat_ws(
            ' ', signal, sha256, (rate * 1e6)::bigint, (from_s * 1e6)::bigint, (to_s * 1e6)::bigint,
            array_to_string([(edge * 1e6)::bigint for edge in flatten(excluded)], ' ')
        ),
        ',' order by signal_file_id
    )) as inputs_hash
from activity_signals
group by activity_id, participant_id
