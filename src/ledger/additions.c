/* The user's later messages, and amendments. */
#include "internal.h"

#include "goalctl/model/addition.h"

GPtrArray *ledger_additions(Ledger *ledger, int goal, int up_to_iteration)
{
    GPtrArray *additions = additions_new();
    g_auto(Rows) rows = QUERY(
        ledger,
        "SELECT 0, n, time, text, '', rowid FROM message WHERE goal = ?1 AND n <= ?2"
        " UNION ALL SELECT 1, n, time, text, options, id FROM amendment WHERE goal = ?1 AND n <= ?2"
        " ORDER BY 2, 3, 6",
        NUMBER(goal), NUMBER(up_to_iteration));
    while (rows_next(&rows)) {
        Addition *addition = g_new(Addition, 1);
        addition->kind = take_int(&rows) ? ADDITION_AMENDMENT : ADDITION_MESSAGE;
        addition->iteration = take_int(&rows);
        addition->time = take_number(&rows);
        addition->text = take_copy(&rows);
        addition->options = take_copy(&rows);
        g_ptr_array_add(additions, addition);
    }
    return additions;
}

void ledger_add_message(Ledger *ledger, const Goal *goal, const char *text)
{
    EXECUTE(ledger, "INSERT INTO message VALUES (?, ?, ?, ?)", NUMBER(goal->id),
            NUMBER(goal->iterations + 1), NUMBER(clock_now()), PROSE(text));
}

void ledger_add_amendment(Ledger *ledger, const Goal *goal, const char *text, const char *options)
{
    g_autofree char *settings = settings_freeze(&goal->spec.settings);
    EXECUTE(ledger, "INSERT INTO amendment VALUES (NULL, ?, ?, ?, ?, ?, ?)", NUMBER(goal->id),
            NUMBER(goal->iterations + 1), NUMBER(clock_now()), PROSE(text), PROSE(options),
            TEXT(settings));
}
