-- Figure 7. t-SNE maps of all datasets.
-- Datasets that mingle have similar features. $maps
-- Left out if empty: Figure 5 shows every dataset, or there are too few windows.

select feature_set, dataset, place, x, y
from tsne_points
join reported_experiment using (experiment)
join reported_datasets using (dataset)
qualify not bool_and(home) over () or count(distinct dataset) over () = 1
order by feature_set, place, x, y
