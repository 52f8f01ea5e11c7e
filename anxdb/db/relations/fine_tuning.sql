-- A row for each DNN trained on `train`, trained further on 70% of `test`, and scored on another 15% of it.
-- auroc_before: AUROC on the same windows before the further training.
-- epochs: Epochs of further training: the number that did best on the remaining 15%.
select
    experiment, train, test, split, feature_sets, auroc, recall_anxious, recall_non_anxious, shares_people,
    auroc_low, auroc_high, auroc_before, epochs, test_people, test_windows, reason, stale, cell_id, experiment_id
from cells
where classifier = 'DNN fine-tuned'
