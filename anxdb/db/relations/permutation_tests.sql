-- A row for each cell that `anxdb experiment permute` has tested.
-- permutations: How many times the cell was refitted under permuted labels.
-- permuted_auroc: The mean AUROC of those refits.
-- p_value: The share of labellings, the real one included, whose AUROC is at least the cell's.
select
    c.experiment, c.train, c.test, c.feature_sets, c.classifier, c.auroc, t.permutations, t.permuted_auroc,
    t.p_value, c.stale, cell_id, c.experiment_id
from record.permutation_tests t
join cells c using (cell_id)
order by t.id
