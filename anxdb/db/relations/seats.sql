-- A row for each participant in each session.
-- seat: P1, P2 or P3.
-- ecg_device: The ECG unit worn in this seat.
-- eda_device: The EDA unit worn in this seat.
select t.session_id, t.participant_id, p.cohort, s.code as session, 'P' || t.number as seat, p.participant,
    t.ecg_device, t.eda_device
from record.seats t
join record.sessions s on s.id = t.session_id
join participants p using (participant_id)
order by t.session_id, t.number
