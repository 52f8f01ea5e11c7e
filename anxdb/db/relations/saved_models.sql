-- A row for each model saved for scoring new recordings.
-- model: Its name.
-- trained_on: The datasets that it was trained on, joined by +.
-- needs_baseline: Whether it scores change from a person's own baseline.
-- card: All that its card says, as JSON.
-- saved_at: When it was saved.
select
    name as model,
    card ->> 'experiment' as experiment,
    array_to_string(card ->> '$.trained_on[*].dataset', '+') as trained_on,
    card ->> 'feature_sets' as feature_sets,
    card ->> 'classifier' as classifier,
    (card ->> '$.calibration.against') <> 'nothing' as needs_baseline,
    list_contains(card ->> '$.trained_on[*].simulated', 'true') as simulated,
    stale,
    card,
    saved_at,
    older_method
from record.saved_models
join live.staleness using (inputs)
order by id
