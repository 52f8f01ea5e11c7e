-- A row for the best ML model and the best DL model of each train and test, as Table 12 prints them.
-- family: ML, the chosen classifier, or DL, the deep neural network.
-- tuple: (AUROC, recall % of label 1, recall % of label 0).
-- heading: The family, marked if its feature set was picked on the test results.
with overall as (select * from choices join reported_experiment using (experiment_id) where overall),
best as (
    select train, test, family, auroc, recall_anxious, recall_non_anxious, family || ' (best on test)' as heading
    from reported_cells
    where best and (family = 'DL' or (train, test) in (select (train, test) from overall where chosen_on = 'test'))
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
