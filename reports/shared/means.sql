-- A row for each feature set of `selected`, under what guessing scores, and a column for each measure.
create or replace temp table shown as
select set_count as row_place, replace(feature_sets, '+', ' + ') as "Feature set",
    measure_place as column_place, measure as heading, format_estimate(mean, format('{:.2f}', sd)) as cell
from (
    select set_count, feature_sets, measure_place, measure, mean, sd from selected
    union
    select 0, 'Baseline', measure_place, measure, chance, 0 from selected
);

-- include: pivot
