-- A row for each measure of each feature set, averaged over the train and test pairs of one design.
-- measure_place: 1 for AUROC, 2 for the recall of label 1, 3 for the recall of label 0.
-- measure: Its column heading, with the test datasets' class names.
-- chance: What guessing scores.
-- mean: The mean over the pairs that have a result. Recalls are percentages.
-- sd: Their sample standard deviation.
with classes as (
    select
        p.design,
        string_agg(distinct d.positive_class, ' or ' order by d.positive_class) as positive,
        string_agg(distinct d.negative_class, ' or ' order by d.negative_class) as negative
    from reported_cells p
    join reported_datasets d on d.dataset = p.test
    group by all
),
measured as (
    select
        design, set_count, feature_sets,
        unnest([1, 2, 3]) as measure_place,
        unnest([
            'AUROC',
            'Recall (%) · ' || positive,
            'Recall (%) · ' || negative || if(lower(negative) = lower(positive), ' (label 0)', '')
        ]) as measure,
        unnest([0.5, 50, 50])::double as chance,
        unnest([auroc, 100 * recall_anxious, 100 * recall_non_anxious]) as value
    from reported_cells
    join classes using (design)
    where family = 'ML'
)
select * exclude (value), avg(value) as mean, stddev_samp(value) as sd
from measured
group by all
order by design, set_count, feature_sets, measure_place
