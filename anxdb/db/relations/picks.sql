-- A row for each fold of each choice: the evaluation that it took. Join `predictions` on evaluation_id.
select p.choice_id, v.evaluation_id, v.fold, v.feature_sets, v.classifier
from record.picks p
join evaluations v using (evaluation_id)
order by p.choice_id, v.fold
