-- Table 7. Classification within each dataset.
-- Each tuple is AUROC, the recall (%) of each class, and the best classifier.
-- $classes $classifiers $choice $bold $folds
-- Left out if empty: no dataset was tested within itself.

create or replace temp table selected as from reported_cells where family = 'ML' and design = 'within';

-- include: results
