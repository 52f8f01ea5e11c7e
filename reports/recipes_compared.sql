-- The paper's recipe beside the default.
-- The best model of each, as AUROC and the recall (%) of each class. The paper's is picked on test results, and
-- the default's on held-out training people. Both are from the relation choices. $classes
-- Left out if empty: it needs up-to-date experiments of the paper and the default recipe, on the same datasets.

with best as (
    select *, format_result(auroc, recall_anxious, recall_non_anxious, null) as tuple
    from choices
    where overall and auroc is not null and not stale
)
select
    train as "Train",
    test as "Test",
    p.tuple as "Paper · Result",
    p.classifier || ' on ' || p.feature_sets as "Paper · Model",
    d.tuple as "Default · Result",
    d.classifier || ' on ' || d.feature_sets || if(d.agreement < 1, '†', '') as "Default · Model",
    if(round(d.auroc - p.auroc, 2) < 0, format_estimate(round(d.auroc - p.auroc, 2), null),
        format_change(d.auroc - p.auroc)) as "Change in AUROC"
from best p
join best d using (train, test)
join reported_recipes on paper_id = p.experiment_id and default_id = d.experiment_id
join reported_pairs using (train, test)
order by train <> test, pair_place
