-- Table 10. Training on the study's own cohort and testing on others.
-- Each tuple is AUROC, the recall (%) of each class, and the best classifier.
-- $home $classes $classifiers $choice $bold
-- Left out if empty: no model trained on the study's own cohort could be tested on another cohort.

create or replace temp table selected as from reported_cells where family = 'ML' and design = 'to outside';

-- include: results
