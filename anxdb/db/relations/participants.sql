-- A row for each enrolment in a cohort.
-- participant_id: Key of the enrolment.
-- cohort: The population that the participant belongs to.
-- participant: The participant's code, unique in the cohort.
-- person: Links one human being's enrolments across cohorts.
-- person_id: The same number for all of one human being's enrolments. Folds go by it.
-- age: Years.
-- age_band: A range of years, where the source gives no exact age.
-- gender: As recorded.
-- home_location: As recorded, such as urban or rural.
-- consented_at: When consent was recorded (UTC).
-- excluded: Whether staff have set all of this participant's data aside.
-- simulated: Whether the data were made up by a simulation.
select
    p.id as participant_id,
    c.name as cohort,
    p.code as participant,
    p.person,
    if(p.folded_person is null, p.id, min(p.id) over (partition by p.folded_person)) as person_id,
    p.age,
    p.age_band,
    p.gender,
    p.home_location,
    p.consented_at,
    p.id in (select participant_id from record.exclusions where signal_file_id is null) as excluded,
    c.simulated
from record.participants p
join record.cohorts c on c.id = p.cohort_id
order by p.id
