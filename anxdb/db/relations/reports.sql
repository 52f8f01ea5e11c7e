-- A row for each report that has been written.
-- location: Its folder. One inside the study is relative to it.
-- experiment: The experiment that it reports. NULL if that has been deleted.
-- written_at: When it was written (UTC).
-- stale: Whether its results are stale, or anything that it could show has changed since.
select
    c.location, e.experiment, c.made_at as written_at, v.stale or e.state is distinct from 'finished' as stale,
    e.experiment_id
from record.copies c
join live.staleness v using (inputs)
left join experiments e using (experiment_id)
where c.kind = 'report'
order by c.id
