-- Table 11. Training on other cohorts and testing on the study's own.
-- Each tuple is AUROC, the recall (%) of each class, and the best classifier.
-- $home $classes $classifiers $choice $bold
-- Left out if empty: no model trained on another cohort could be tested on the study's own.

create or replace temp table selected as from reported_cells where family = 'ML' and design = 'from outside';

-- include: results
