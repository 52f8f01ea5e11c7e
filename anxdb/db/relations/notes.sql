-- A row for each note that staff wrote in a session.
-- written_at: When it was written (UTC).
-- text: The note.
select n.session_id, s.code as session, p.code as participant, n.written_at, n.text
from record.notes n
join record.sessions s on s.id = n.session_id
left join record.participants p on p.id = n.participant_id
order by n.id
