-- Permutation tests.
-- Each model was refitted with labels permuted over people. p is the share of labellings, the real one included,
-- that score at least as well.
-- Left out if empty: none has been run. See: anxdb experiment permute --help

select
    train as "Train",
    test as "Test",
    classifier || ' on ' || feature_sets as "Model",
    auroc::decimal(3, 2) as "AUROC · Real",
    permuted_auroc::decimal(3, 2) as "AUROC · Permuted",
    permutations as "Permutations",
    p_value::decimal(5, 4) as "p"
from permutation_tests
join reported_experiment using (experiment_id)
order by cell_id
