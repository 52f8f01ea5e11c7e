-- Table 8. Classification across activities.
-- Each tuple is AUROC, the recall (%) of each class, and the best classifier.
-- $home $classes $classifiers $choice $bold $overlap
-- Left out if empty: no model was trained on one activity of the study's own cohort and tested on another.

create or replace temp table selected as from reported_cells where family = 'ML' and design = 'across activities';

-- include: results
