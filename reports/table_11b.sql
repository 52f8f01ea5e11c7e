-- Table 11b. The remaining transfers: between other cohorts, and with pools.
-- Each tuple is AUROC, the recall (%) of each class, and the best classifier.
-- $home $classes $classifiers $choice $bold $pools
-- Left out if empty: Tables 8, 10 and 11 hold every transfer that ran.

create or replace temp table selected as from reported_cells where family = 'ML' and design = 'other';

-- include: results
