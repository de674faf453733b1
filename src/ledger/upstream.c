#include "goalctl/ledger/upstream.h"

#include "internal.h"

void ledger_add_remote_tips(Ledger *ledger, int goal, GHashTable *tips)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, tips);
    for (void *ref, *tip; g_hash_table_iter_next(&each, &ref, &tip);)
        EXECUTE(ledger, "INSERT INTO remote_tip VALUES (?, ?, ?)", NUMBER(goal), TEXT(ref),
                TEXT(tip));
}

GHashTable *ledger_remote_tips(Ledger *ledger, int goal)
{
    GHashTable *tips = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(Rows) rows =
        QUERY(ledger, "SELECT ref, tip FROM remote_tip WHERE goal = ?", NUMBER(goal));
    while (rows_next(&rows)) {
        char *ref = g_strdup(take_text(&rows));
        g_hash_table_insert(tips, ref, g_strdup(take_text(&rows)));
    }
    return tips;
}

void ledger_set_upstream(Ledger *ledger, const Goal *goal, const ObjectId *base,
                         const char *commits, const char *doubt)
{
    g_autoptr(Iteration) next = iteration_new(goal->iterations + 1, ITERATION_STOP);
    upstream_load(ledger, goal->id, next);
    if (!object_id_equal(&next->base, base) || g_strcmp0(next->upstream, commits) != 0 ||
        g_strcmp0(next->upstream_doubt, doubt) != 0)
        EXECUTE(ledger,
                "INSERT INTO upstream(goal, n, tree, commits, doubt) VALUES (?, ?, ?, ?, ?)",
                NUMBER(goal->id), NUMBER(next->n), TEXT(base->hex), PROSE(commits), PROSE(doubt));
}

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
