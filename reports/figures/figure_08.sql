-- Figure 8. Distances to the datasets of other cohorts.
-- $distances $home
-- Left out if empty: no dataset of another cohort has a feature set in common with any other.

select first_dataset, second_dataset, feature_set, otdd
from dataset_distances
join reported_experiment using (experiment)
join reported_datasets a on a.dataset = first_dataset
join reported_datasets b on b.dataset = second_dataset
where not (a.home and b.home)
order by b.place, a.place, feature_set
