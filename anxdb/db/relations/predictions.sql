-- A row for each window that each evaluation scored. Its label is the one that it was scored against.
-- score: From 0 to 1, higher for anxious. A probability only where the recipe calibrates it.
-- predicted: 1 if the score is above the evaluation's threshold, else 0.
select
    v.experiment, v.train, v.test, v.split, v.feature_sets, v.classifier, v.fold,
    a.cohort, a.participant, a.activity,
    p.start_ms / 1000 as start_s,
    p.label,
    p.score,
    (p.score > v.threshold)::tinyint as predicted,
    p.evaluation_id, v.cell_id, v.model_id, v.experiment_id, p.activity_id, a.person_id
from stored.predictions p
join evaluations v using (evaluation_id)
left join activities a using (activity_id)
