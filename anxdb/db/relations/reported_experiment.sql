-- One row: the experiment that report scripts read. It is the latest, or: set variable experiment = 'NAME'
-- paper_method: Whether it chooses its best models on test results, as the paper does.
select id as experiment_id, name as experiment, recipe, (recipe ->> 'choose_on') = 'test' as paper_method
from record.experiments
where coalesce(name = getvariable('experiment'), true)
order by started_at desc, id desc
limit 1
