-- A row for the best ML model and the best DL model of each train and test, as Table 12 prints them.
-- family: ML, the chosen classifier, or DL, the deep neural network.
-- tuple: (AUROC, recall % of label 1, recall % of label 0).
-- heading: The family, marked if it was picked on the test results. DL is so only where ML is; otherwise it is the network on the most features.
with overall as (select * from choices join reported_experiment using (experiment_id) where overall),
on_test as (select train, test from overall where chosen_on = 'test'),
best as (
    select train, test, family, auroc, recall_anxious, recall_non_anxious, family || ' (best on test)' as heading
    from reported_cells
    semi join on_test using (train, test)
    where best
    union all
    select train, test, family, auroc, recall_anxious, recall_non_anxious, family
    from reported_cells
    anti join on_test using (train, test)
    where family = 'DL' and auroc is not null and not control
    qualify row_number() over (partition by train, test order by {fixed_model}) = 1
    union all
    select train, test, 'ML', auroc, recall_anxious, recall_non_anxious, 'ML'
    from overall
    where chosen_on <> 'test' and auroc is not null
)
select design, pair_place, train, test, family, heading, auroc, recall_anxious, recall_non_anxious,
    format_result(auroc, recall_anxious, recall_non_anxious, null) as tuple
from best
join reported_pairs using (train, test)
order by pair_place, family desc
