-- A row for each t test of a feature between a dataset's two classes, as `anxdb report` ran it.
-- feature: The name of the feature.
-- compares: people, by their means; or windows, which overlap and so overstate the evidence.
-- paired: Whether each person was compared with themself. Otherwise the test is Welch's.
-- t: The t statistic: positive where label 1 is higher.
-- cohens_d: The difference of the means, over the classes' pooled SD.
-- p_value: Two-sided, and not corrected.
-- p_holm: The same after Holm's correction for the number of features tested in the dataset.
-- n_anxious: The people, or windows, with label 1 that the test used. Those with no value of the feature are left out.
-- n_non_anxious: The same for label 0. In a paired test they are the same people.
-- degrees_of_freedom: Of the t statistic.
-- cohens_d_low: Lower end of the 95% interval of cohens_d. It is not corrected for the number of features.
-- cohens_d_high: Upper end of that interval.
select d.experiment, t.* exclude (id, description_id), d.stale
from record.feature_tests t
join descriptions d using (description_id)
order by d.experiment_id, t.id
