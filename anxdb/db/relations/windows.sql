-- A row for each current window of each feature recipe, with its quality.
-- start_s: The window's start, in seconds from the activity's.
-- ecg_usable: Whether the window has HRV features, from ECG or RR intervals.
-- ecg_problem: If not, why.
-- ecg_coverage: The share of the window in which the beats are known.
-- corrected_share: The share of its intervals that were corrected.
-- eda_usable: Whether the window has EDA features.
-- eda_problem: If not, why.
-- eda_coverage: The share of the window with sound EDA.
select
    e.feature_recipe, a.cohort, a.participant, a.session, a.activity, a.activity_id, w.start_s, a.label,
    w.ecg_problem is null as ecg_usable, w.ecg_problem, w.ecg_coverage, w.corrected_share,
    w.eda_problem is null as eda_usable, w.eda_problem, w.eda_coverage, e.older_method
from record.windows w
join extractions e using (extraction_id)
join activities a using (activity_id)
where not e.stale or e.older_method
order by e.feature_recipe, a.activity_id, w.start_s
