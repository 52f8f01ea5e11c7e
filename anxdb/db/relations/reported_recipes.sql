-- One row, if the reported experiment is of the paper or the default recipe and the other has been run too.
-- paper_id: Key of the experiment that followed the paper.
-- default_id: Key of the one that followed the default recipe.
select p.id as paper_id, d.id as default_id
from record.experiments p
join record.experiments d on p.recipe_name = 'paper' and d.recipe_name = 'default'
join reported_experiment r on r.experiment_id in (p.id, d.id)
where (p.recipe ->> 'choose_on') = 'test' and (d.recipe ->> 'choose_on') <> 'test'
    and (d.recipe ->> 'split') in ('participant', 'leave-one-out')
    and p.finished_at is not null and d.finished_at is not null
    and list_has_any(p.recipe ->> '$.train[*]', d.recipe ->> '$.train[*]')
order by (p.name = 'paper')::int + (d.name = 'default')::int desc, p.started_at desc, d.started_at desc
limit 1
