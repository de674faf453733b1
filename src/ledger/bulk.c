/* What gc needs: the large values of a goal, and the trees that it keeps alive. */
#include "internal.h"

#define OUTPUT_OF_GOAL "FROM output WHERE run IN (SELECT id FROM run WHERE goal = ?1)"

GPtrArray *ledger_trees(Ledger *ledger, int goal)
{
    return take_all(QUERY(
        ledger,
        "SELECT tree FROM iteration WHERE goal = ?1 UNION SELECT tree FROM run WHERE goal = ?1"
        " UNION SELECT tree FROM upstream WHERE goal = ?1",
        NUMBER(goal)));
}

int64_t ledger_bulk_size(Ledger *ledger, int goal)
{
    return EXECUTE(ledger,
                   "SELECT (SELECT total(length(data)) " OUTPUT_OF_GOAL
                   ") + (SELECT total(length(text) + length(output)) FROM command WHERE goal = ?1"
                   ") + total(length(prompt)) + total(length(reply))"
                   " FROM judge_call WHERE goal = ?1",
                   NUMBER(goal));
}

void ledger_drop_bulk(Ledger *ledger, int goal)
{
    EXECUTE(ledger, "DELETE " OUTPUT_OF_GOAL, NUMBER(goal));
    EXECUTE(ledger, "DELETE FROM tests WHERE run IN (SELECT id FROM run WHERE goal = ?)",
            NUMBER(goal));
    EXECUTE(ledger, "DELETE FROM command WHERE goal = ?", NUMBER(goal));
    EXECUTE(ledger, "DELETE FROM dependencies WHERE goal = ?", NUMBER(goal));
    EXECUTE(ledger, "UPDATE judge_call SET prompt = NULL, reply = NULL WHERE goal = ?",
            NUMBER(goal));
    EXECUTE(ledger, "DELETE FROM answer WHERE goal = ?", NUMBER(goal));
    EXECUTE(ledger, "DELETE FROM bookmark WHERE goal = ?", NUMBER(goal));
    EXECUTE(ledger, "INSERT OR IGNORE INTO collected VALUES (?, ?)", NUMBER(goal),
            NUMBER(clock_now()));
}
