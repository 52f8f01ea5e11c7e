-- Figure 6. Distances between the study's own datasets.
-- $distances $home
-- Left out if empty: no two datasets of the study's own cohort have a feature set in common.

select first_dataset, second_dataset, feature_set, otdd
from dataset_distances
join reported_experiment using (experiment)
join reported_datasets a on a.dataset = first_dataset
join reported_datasets b on b.dataset = second_dataset
where a.home and b.home
order by b.place, a.place, feature_set
