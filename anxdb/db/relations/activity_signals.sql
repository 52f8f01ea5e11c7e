-- A row for each recording that holds some of an activity.
-- from_s: The activity's start, in seconds from the recording's first sample. Negative if that is later.
-- to_s: The activity's end, on the same scale.
-- excluded: The excluded stretches that touch the activity, as [from, to] on the same scale.
-- sha256: The SHA-256 of the stored file.
with placed as (
    select
        a.id as activity_id, a.participant_id, s.id as signal_file_id, s.file_id, s.signal, s.rate, s.unit,
        s.duration_s,
        coalesce((epoch_us(a.started_at) - epoch_us(s.started_at)) / 1e6 - s.clock_offset_s, 0) as from_s,
        from_s + coalesce((epoch_us(a.ended_at) - epoch_us(a.started_at)) / 1e6, s.duration_s) as to_s
    from record.activities a
    join record.signal_files s using (participant_id)
    where s.activity_id = a.id or (s.activity_id is null and a.ended_at is not null)
)
select
    p.activity_id, p.participant_id, p.signal_file_id, p.signal, p.rate, p.unit, p.from_s, p.to_s,
    list_sort(coalesce(
        list([greatest(e.from_s, p.from_s), least(e.to_s, p.to_s)]) filter (e.id is not null), []
    )) as excluded,
    f.path, f.sha256
from placed p
join record.stored_files f on f.id = p.file_id
left join record.exclusions e
    on e.participant_id = p.participant_id
    and coalesce(e.signal_file_id = p.signal_file_id, true)
    and coalesce(e.from_s < p.to_s and e.to_s > p.from_s, true)
where p.to_s > 0 and p.from_s < p.duration_s
group by p.activity_id, p.participant_id, p.signal_file_id, p.signal, p.rate, p.unit, p.from_s, p.to_s,
    f.path, f.sha256
order by p.activity_id, p.signal_file_id
