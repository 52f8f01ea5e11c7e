-- Table 10. Training on the study's own cohort and testing on others.
-- Each tuple is AUROC, the recall (%) of each class, and the best classifier.
-- $home $classes $classifiers $choice $bold
-- Left out if empty: no model trained on the study's own cohort could be tested on another cohort.

create or replace temp table shown as
select pair_place, pair, set_count, replace(feature_sets, '+', ' + ') as sets, tuple || if(best, ' *', '') as cell
from reported_cells
where family = 'ML' and design = 'to outside';

insert into shown select distinct pair_place, pair, 0, 'Baseline', '(0.50, 50.00, 50.00, -)' from shown;

select sets as "Feature set", * exclude (set_count, sets)
from (
    pivot shown on pair in (select pair from shown group by all order by min(pair_place))
    using coalesce(first(cell), '-')
    group by set_count, sets
)
order by set_count, sets
