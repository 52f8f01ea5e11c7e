-- Lay out `shown`, which has a row for each cell. Its other columns name the cell's row.
select * exclude (row_place)
from (
    pivot (select * exclude (column_place) from shown)
    on heading in (select heading from shown group by all order by min(column_place), heading)
    using coalesce(first(cell), $empty)
)
order by row_place, 1
