/* How upstream's work has moved a goal's baseline. */
#include "internal.h"

void upstream_load(Ledger *ledger, int goal, Iteration *iteration)
{
    g_auto(Rows) row =
        QUERY(ledger,
              "SELECT tree, commits, doubt, id FROM upstream WHERE goal = ?1 AND n <= ?2"
              " UNION ALL SELECT tree, NULL, NULL, 0 FROM iteration WHERE goal = ?1 AND n = 0"
              " ORDER BY 4 DESC LIMIT 1",
              NUMBER(goal), NUMBER(iteration->n));
    if (!rows_next(&row))
        return;
    iteration->base = object_id(take_text(&row));
    iteration->upstream = take_copy(&row);
    iteration->upstream_doubt = take_copy(&row);
}
