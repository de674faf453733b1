#include "internal.h"

#include "goalctl/ledger/order.h"

GArray *ledger_verdicts_on(Ledger *ledger, const ObjectId *tree)
{
    GArray *keys = g_array_new(false, false, sizeof(VerdictKey));
    g_auto(Rows) rows =
        QUERY(ledger,
              "SELECT goal, n, verdict.time, outcome FROM verdict CROSS JOIN iteration"
              " USING (goal, n) WHERE tree = ?"
              " AND verdict.id IN (SELECT max(id) FROM verdict GROUP BY goal, n)"
              " ORDER BY verdict.id",
              TEXT(tree->hex));
    while (rows_next(&rows)) {
        VerdictKey key;
        key.goal = take_int(&rows);
        key.iteration = take_int(&rows);
        key.time = take_number(&rows);
        key.outcome = TAKE_ENUM(&rows, outcome_names);
        g_array_append_val(keys, key);
    }
    return keys;
}
