-- AUROC for each training and test dataset.
-- With 95% intervals, in which people are the unit. 0.5 is chance, and bold is an interval above it.
-- A question mark means that a control, named in the next table, could explain it.
-- Outlined cells are within one dataset. $answer $pools
-- Left out if empty: no cell could run.

select train, test, auroc, auroc_low, auroc_high, shares_people, test_people, beats_chance, confounds
from reported_answers
qualify count(auroc) over (partition by train) > 0 and count(auroc) over (partition by test) > 0
    and (design <> 'within a pool' or bool_and(design = 'within a pool') over ())
order by pair_place
