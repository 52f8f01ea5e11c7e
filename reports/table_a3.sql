-- Table A.3. Table 10, averaged over its train and test pairs.
-- Mean (sample SD) of each row of Table 10, without its empty cells.
-- Left out if empty: there is no Table 10.

create or replace temp table selected as from reported_means where design = 'to outside';

-- include: means
