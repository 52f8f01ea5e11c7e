-- ROC curves of the same models.
-- A panel for each test dataset and a curve for each training dataset; dashed curves are within one dataset.
-- A curve is the mean over folds, or is of their pooled scores, as its AUROC is.
-- Left out if empty: no predictions are stored.

with drawn as (
    from reported_answers qualify design <> 'within a pool' or bool_and(design = 'within a pool') over ()
),
answered as (
    select a.*, evaluation_id from drawn a join picks using (choice_id)
    union all
    select a.*, evaluation_id from drawn a join evaluations using (cell_id)
),
by_score as (
    select pair_place, if(pooled, 0, evaluation_id) as fold, score, sum(label) as positives, sum(1 - label) as negatives
    from stored.predictions
    join answered using (evaluation_id)
    group by all
),
-- Each distinct score is one straight piece of a fold's curve.
pieces as (
    select
        pair_place, fold,
        negatives / sum(negatives) over whole as width, sum(negatives) over so_far / sum(negatives) over whole as x,
        positives / sum(positives) over whole as height, sum(positives) over so_far / sum(positives) over whole as y
    from by_score
    window whole as (partition by pair_place, fold), so_far as (whole order by score desc)
    qualify negatives > 0 and sum(positives) over whole > 0
),
steps as (select *, unnest(range(101)) / 100 as rate from (select distinct pair_place, fold from pieces))
select train, test, auroc, rate as false_positive_rate, avg(y - height * (x - rate) / width) as true_positive_rate
from steps s
asof join pieces p on p.pair_place = s.pair_place and p.fold = s.fold and p.x >= s.rate
join drawn a on a.pair_place = s.pair_place
group by s.pair_place, train, test, auroc, rate
order by s.pair_place, rate
