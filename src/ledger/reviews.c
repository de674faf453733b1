#include "goalctl/ledger/reviews.h"
#include "internal.h"

GPtrArray *ledger_open_reviews(Ledger *ledger)
{
    GPtrArray *goals = goals_new();
    g_auto(Rows) rows =
        QUERY(ledger,
              "SELECT id FROM goal WHERE origin != ? AND NOT EXISTS (SELECT 1 FROM"
              " standing WHERE goal = goal.id AND state IN ('complete', 'cleared'))",
              TEXT(origin_names[ORIGIN_GOAL]));
    while (rows_next(&rows)) {
        Goal *goal = ledger_goal(ledger, take_int(&rows));
        if (goal)
            g_ptr_array_add(goals, goal);
    }
    return goals;
}

void ledger_copy_additions(Ledger *ledger, int from, const Goal *to)
{
    g_autofree char *settings = settings_freeze(&to->spec.settings);
    EXECUTE(
        ledger,
        "INSERT INTO message SELECT ?, 1, time, text FROM message WHERE goal = ? ORDER BY rowid",
        NUMBER(to->id), NUMBER(from));
    EXECUTE(ledger,
            "INSERT INTO amendment(goal, n, time, text, options, settings)"
            " SELECT ?, 1, time, text, options, ? FROM amendment WHERE goal = ? ORDER BY id",
            NUMBER(to->id), TEXT(settings), NUMBER(from));
}

void ledger_copy_criteria(Ledger *ledger, int from, int to)
{
    EXECUTE(ledger, "INSERT INTO plan SELECT ?, title, text FROM plan WHERE goal = ?", NUMBER(to),
            NUMBER(from));
    EXECUTE(
        ledger,
        "INSERT INTO plan_item SELECT ?, is_file, text FROM plan_item WHERE goal = ? ORDER BY rowid",
        NUMBER(to), NUMBER(from));
    EXECUTE(ledger,
            "INSERT INTO criterion SELECT ?, id, text, min(n, 1), NULL, min(dropped, 0), why"
            " FROM criterion WHERE goal = ? ORDER BY rowid",
            NUMBER(to), NUMBER(from));
}
