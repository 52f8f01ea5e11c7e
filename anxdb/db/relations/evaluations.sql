-- A row for each model on each fold of each test set.
-- evaluation_id: Key of the evaluation.
-- threshold: A window is called anxious when its score is above this.
-- true_positives: Anxious windows called anxious.
-- false_negatives: Anxious windows called non-anxious.
-- true_negatives: Non-anxious windows called non-anxious.
-- false_positives: Non-anxious windows called anxious.
-- platt_slope: Slope of the probability calibration, on the log-odds of the classifier's score.
-- platt_intercept: Its intercept. Both are NULL unless probabilities are calibrated.
-- validation_auroc: AUROC on held-out training people, by which models are chosen. NULL with no such choice.
-- validation_recall_anxious: Recall of the anxious class on those people.
-- validation_recall_non_anxious: Recall of the non-anxious class on those people.
select
    v.id as evaluation_id,
    e.name as experiment,
    c.train,
    c.test,
    e.recipe ->> 'split' as split,
    c.feature_sets,
    c.classifier,
    v.* exclude (id),
    c.experiment_id
from record.evaluations v
join record.cells c on c.id = v.cell_id
join record.experiments e on e.id = c.experiment_id
order by v.id
