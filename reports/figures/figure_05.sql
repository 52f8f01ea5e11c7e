-- Figure 5. t-SNE maps of the study's own datasets.
-- The same maps as Figure 7, where there is one, without the other cohorts. $maps $home
-- Left out if empty: the study's own cohort has only one dataset, or too few windows.

select feature_set, dataset, place, x, y
from tsne_points
join reported_experiment using (experiment)
join reported_datasets using (dataset)
where home
qualify count(distinct dataset) over () > 1
order by feature_set, place, x, y
