-- One row, if the reported experiment is of the paper or the default recipe and the other has been run too.
-- paper_id: Key of the experiment that followed the paper.
-- default_id: Key of the one that followed the default recipe.
select p.id as paper_id, d.id as default_id
from record.experiments p
join record.experiments d on p.recipe_name = 'paper' and d.recipe_name = 'default'
join reported_experiment r on r.experiment_id in (p.id, d.id)
where exists (
    select 1 from record.choices a join record.choices b using (train, test)
    where a.experiment_id = p.id and b.experiment_id = d.id
)
order by (p.name = 'paper')::int + (d.name = 'default')::int desc, p.started_at desc, d.started_at desc
limit 1
