-- A row for each train and test: how a model did that was chosen without the test data.
-- chosen_on: training-people; declared; or fixed, where the experiment chose on test: its first classifier on the most features.
-- classes_differ: Whether the classes have other names in the training dataset than in the test dataset.
-- control_auroc: What a control, such as elapsed time alone, scores on the same train and test.
-- timed: Whether any activity of the test dataset has a time, without which their order cannot be checked.
-- choice_id: The choice whose picks were scored. NULL where the model is fixed.
-- cell_id: The cell that was scored, where the model is fixed.
with made as (select c.* from choices c join reported_experiment using (experiment_id)),
fixed as (
    select r.*, 'fixed' as chosen_on, c.fixed_model_confounds as confounds
    from results r
    semi join (from made where chosen_on = 'test' and not overall) using (experiment_id, train, test, feature_sets)
    join (select experiment_id, train, test, fixed_model_confounds from record.choices where overall) c
        using (experiment_id, train, test)
    qualify row_number() over (
        partition by train, test order by reason is not null, classifier = 'DNN', {fixed_model}
    ) = 1
),
answers as (select * from made where overall and chosen_on <> 'test' union all by name select * from fixed)
select
    p.design, p.pair_place, p.train, p.test, a.chosen_on, a.feature_sets, a.classifier, a.agreement,
    a.auroc, a.auroc_low, a.auroc_high, a.recall_anxious, a.recall_anxious_low, a.recall_anxious_high,
    a.recall_non_anxious, a.recall_non_anxious_low, a.recall_non_anxious_high, a.shares_people, a.pooled,
    a.test_people, a.test_windows, a.beats_chance, a.confounds,
    (select older_method from experiments semi join reported_experiment using (experiment_id)) as older_method,
    exists (
        from dataset_activities x where list_contains(p.test_datasets, x.dataset) and x.started_at is not null
    ) as timed,
    d.positive_class, d.negative_class,
    (select max(auroc) from reported_cells c where control and c.pair_place = p.pair_place) as control_auroc,
    t.positive_class <> d.positive_class or t.negative_class <> d.negative_class as classes_differ,
    if(a.auroc is null, coalesce(a.reason, 'no model was chosen'), null) as reason,
    p.has_result, a.choice_id, a.cell_id
from reported_pairs p
left join answers a using (train, test)
left join reported_datasets t on t.dataset = p.train_datasets[1]
left join reported_datasets d on d.dataset = p.test_datasets[1]
order by p.pair_place
