-- Table 2. The questionnaire given after each activity.
-- The score is the sum of the answers, after reversing those marked.
-- Left out if empty: no label in these datasets comes from a questionnaire.

with used as (
    select distinct questionnaire, version
    from paq_responses
    join dataset_activities using (activity_id)
    join reported_datasets using (dataset)
)
select
    if(position = 1, format('{}{}, cut at {:g}', questionnaire, if(version > 1, ' v' || version, ''), threshold::double), '')
        as "Questionnaire",
    item || '. ' || text || if(reversed, ' (reversed)', '') as "Question",
    trim(format('{} ({:g}) to {} ({:g})', coalesce(low_label, ''), low::double, coalesce(high_label, ''), high::double))
        as "Response"
from questionnaire_items i
join used using (questionnaire, version)
order by i.questionnaire, version, position
