-- How each model did on data that had no part in choosing it.
-- $answer Intervals are 95%, with people as the unit. The source is the relation choices.
-- Recalls are of the test dataset's classes, at the model's own threshold.
-- Left out if empty: no cell could run.

select
    train as "Train",
    test as "Test",
    format_estimate(auroc, format('{:.2f} to {:.2f}', auroc_low, auroc_high)) as "AUROC (95% interval)",
    format('{:.0f}% {}', 100 * recall_anxious, positive_class) as "Recall · First class",
    format('{:.0f}% {}', 100 * recall_non_anxious, negative_class) as "Recall · Second class",
    classifier || ' on ' || feature_sets || if(agreement < 1, '†', '') as "Model",
    test_people as "People tested",
    if(shares_people, 'no', 'yes') as "All new to the model",
    coalesce(confounds, '-') as "Cannot be told from"
from reported_answers
where auroc is not null
order by train <> test, pair_place
