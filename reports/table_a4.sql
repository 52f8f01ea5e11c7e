-- Table A.4. Table 11, averaged over its train and test pairs.
-- Mean (sample SD) of each row of Table 11, without its empty cells.
-- Left out if empty: there is no Table 11.

create or replace temp table selected as from reported_means where design = 'from outside';

-- include: means
