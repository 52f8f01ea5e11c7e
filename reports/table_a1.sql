-- Table A.1. Classification within each dataset by the deep neural network.
-- Each tuple is AUROC and the recall (%) of each class.
-- $classes $bold $folds
-- Left out if empty: the deep neural network (DNN) was not tested within a dataset, or is alone and so in Table 7.

create or replace temp table shown as
select pair_place, pair, set_count, replace(feature_sets, '+', ' + ') as sets, tuple || if(best, ' *', '') as cell
from reported_cells
where family = 'DL' and design = 'within';

insert into shown select distinct pair_place, pair, 0, 'Baseline', '(0.50, 50.00, 50.00)' from shown;

select sets as "Feature set", * exclude (set_count, sets)
from (
    pivot shown on pair in (select pair from shown group by all order by min(pair_place))
    using coalesce(first(cell), '-')
    group by set_count, sets
)
order by set_count, sets
