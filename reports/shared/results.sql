-- A row for each feature set of `selected`, under what guessing scores, and a column for each train and test.
create or replace temp table shown as
select set_count as row_place, replace(feature_sets, '+', ' + ') as "Feature set",
    pair_place as column_place, pair as heading, tuple || if(best, ' *', '') as cell
from selected
union
select 0, 'Baseline', pair_place, pair, format_result(0.5, 0.5, 0.5, if(family = 'ML', '-', null)) from selected;

-- include: pivot
