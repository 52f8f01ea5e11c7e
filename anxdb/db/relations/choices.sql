-- A row for the best classifier of each feature set, for each train and test, and one for the best overall.
-- choice_id: Key of the choice.
-- overall: True in the one row where the feature set was chosen too: the answer for this train and test.
-- chosen_on: training-people; test, whose metrics flatter; or declared, when there was only one candidate.
-- agreement: Each fold chooses for itself. The row names the commonest pick, and this share of folds made it.
-- beats_chance: Whether the whole interval is above 0.5, on ten people or more and four in each class: by luck, 2.5% of the time. NULL if the people tested helped to train or choose the model.
-- confounds: The controls that could explain the AUROC, such as time order or gender. NULL if none could.
with stale_pairs as (select experiment_id, train, test, bool_or(stale) as stale from results group by all)
select
    e.name as experiment,
    c.train,
    c.test,
    e.recipe ->> 'split' as split,
    c.* exclude (id, experiment_id, train, test, inputs, fold_dependence, fixed_model_confounds),
    s.stale or v.stale as stale,
    c.id as choice_id,
    c.experiment_id
from record.choices c
join record.experiments e on e.id = c.experiment_id
join stale_pairs s using (experiment_id, train, test)
join live.staleness v using (inputs)
order by c.id
