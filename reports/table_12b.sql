-- Table 12b. The deep neural network, fine-tuned on a second dataset.
-- It is trained further on 70% of that dataset, stopped by 15% and scored on the rest.
-- Each tuple is AUROC and the recall (%) of each class. $classes
-- Left out if empty: the recipe asks for no fine-tuning, or none could run.

create or replace temp table shown as
select
    train, 'Fine-tuned on · ' || test as heading,
    format('({:.2f}, {:.2f}, {:.2f})', auroc, 100 * recall_anxious, 100 * recall_non_anxious) as tuple
from fine_tuning
join reported_experiment using (experiment_id)
where auroc is not null;

select train as "Train", * exclude (train)
from (pivot shown on heading using coalesce(first(tuple), '-') group by train)
order by train
