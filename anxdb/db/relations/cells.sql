-- A row for each grid cell and each fine-tuning. Most queries want `results` or `fine_tuning` instead.
select
    c.id as cell_id,
    c.experiment_id,
    e.name as experiment,
    e.recipe ->> 'split' as split,
    c.* exclude (id, experiment_id, inputs, validated, fold_dependence, file_id, train_datasets, test_datasets),
    from_json(c.train_datasets, '["varchar"]') as train_datasets,
    from_json(c.test_datasets, '["varchar"]') as test_datasets,
    v.stale,
    v.older_method
from record.cells c
join record.experiments e on e.id = c.experiment_id
join live.staleness v using (inputs)
order by c.id
