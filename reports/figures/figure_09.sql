-- Figure 9. Gini importance of each feature in the random forest.
-- From the forests trained within each dataset on the most features that it has, averaged over folds.
-- Each panel is sorted by its first dataset. Correlated features share their importance. $home
-- Left out if empty: the random forest (C2) was not tested within a dataset.

with forests as (
    select *, count(*) over (partition by cell_id) as features
    from importances
    join reported_experiment using (experiment_id)
    join reported_datasets using (dataset)
)
select dataset, home, feature_sets, feature, importance
from forests
qualify dense_rank() over (partition by dataset order by features desc, cell_id) = 1
order by place, importance desc, feature
