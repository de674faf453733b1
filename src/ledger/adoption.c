#include "goalctl/ledger/adoption.h"

#include "internal.h"

bool ledger_was_adopted(Ledger *ledger, int goal)
{
    return EXECUTE(ledger, "SELECT 1 FROM owner WHERE goal = ? AND session NOT NULL LIMIT 1",
                   NUMBER(goal));
}

Iteration *ledger_last_of_others(Ledger *ledger, int goal)
{
    g_auto(Rows) row =
        QUERY(ledger,
              "SELECT goal, n FROM iteration JOIN goal ON goal = id"
              " WHERE id != ?1 AND n > 0 AND origin = 'goal'"
              " AND work_tree = (SELECT work_tree FROM goal WHERE id = ?1)"
              " AND id NOT IN (SELECT goal FROM collected)"
              " AND iteration.rowid > (SELECT rowid FROM iteration WHERE goal = ?1 AND n = 0)"
              " ORDER BY iteration.rowid DESC LIMIT 1",
              NUMBER(goal));
    if (!rows_next(&row))
        return NULL;
    int other = take_int(&row);
    return ledger_iteration(ledger, other, take_int(&row), DETAIL_BRIEF);
}

void ledger_replace_baseline(Ledger *ledger, int goal, const Iteration *baseline)
{
    EXECUTE(ledger, "UPDATE iteration SET time = ?, tree = ?, head = ? WHERE goal = ? AND n = 0",
            NUMBER(baseline->time), TEXT(baseline->tree.hex), TEXT(baseline->head.hex),
            NUMBER(goal));
    EXECUTE(ledger, "DELETE FROM skipped WHERE goal = ? AND n = 0", NUMBER(goal));
    EACH (const Skip, skip, baseline->skipped)
        EXECUTE(ledger, "INSERT INTO skipped VALUES (?, 0, ?, ?)", NUMBER(goal), TEXT(skip->path),
                TEXT(skip->why));
}

void ledger_reset_surroundings(Ledger *ledger, int goal, const char *ignore_rules)
{
    EXECUTE(ledger, "UPDATE goal SET ignore_rules = ? WHERE id = ?", TEXT(ignore_rules),
            NUMBER(goal));
    EXECUTE(ledger, "DELETE FROM dependencies WHERE goal = ?", NUMBER(goal));
    EXECUTE(ledger, "DELETE FROM remote_tip WHERE goal = ?", NUMBER(goal));
}
