-- A row for each feature of each within-dataset random forest (C2) cell.
-- feature: The feature's name.
-- importance: Share of the forests' decrease in Gini impurity, averaged over folds. A cell's sum to 1.
select c.experiment, c.train as dataset, c.feature_sets, i.feature, i.importance, c.stale, cell_id, c.experiment_id
from record.importances i
join cells c using (cell_id)
order by i.id
