-- Table 5b. Table 5 as the paper computes it, over windows.
-- Overlapping windows are treated as independent, and * marks p < 0.05 with no correction. Both overstate the
-- evidence: use this table only to compare with the paper. n is the windows in each class.
-- Left out if empty: it is given only for experiments that follow the paper.

create or replace temp table selected as
select *, p_value as p from feature_tests join reported_experiment using (experiment)
where compares = 'windows' and paper_method;

-- include: top_features
