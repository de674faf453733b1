/* Each time that a judge's program was run. */
#include "internal.h"

#include "goalctl/ledger/cost.h"

#define SELECT_CALL                                                                                \
    "SELECT n, time, duration, judge, model, is_second_opinion, error, prompt, reply, tokens"      \
    " FROM judge_call WHERE goal = ?"

int64_t ledger_begin_judge_call(Ledger *ledger, int goal, const JudgeCall *call)
{
    return EXECUTE(ledger,
                   "INSERT INTO judge_call(goal, n, time, duration, judge, model,"
                   " is_second_opinion, prompt) VALUES (?, ?, ?, 0, ?, ?, ?, ?)",
                   NUMBER(goal), NUMBER(call->iteration), NUMBER(call->time), PROSE(call->judge),
                   TEXT(call->model), NUMBER(call->is_second_opinion), TEXT(call->prompt));
}

void ledger_end_judge_call(Ledger *ledger, int goal, int64_t row, const JudgeCall *call,
                           const char *key)
{
    EXECUTE(ledger,
            "UPDATE judge_call SET duration = ?, error = ?, reply = ?, tokens = ?, key = ?"
            " WHERE rowid = ?",
            NUMBER(call->duration), PROSE(call->error), PROSE(call->reply), COUNT(call->tokens),
            TEXT(key), NUMBER(row));
    if (!call->is_second_opinion)
        ledger_add_tokens(ledger, goal, UNKNOWN, call->tokens);
}

static JudgeCall *next_call(Rows *rows)
{
    if (!rows_next(rows))
        return NULL;
    JudgeCall *call = g_new(JudgeCall, 1);
    call->iteration = take_int(rows);
    call->time = take_number(rows);
    call->duration = take_number(rows);
    call->judge = g_strdup(take_text(rows));
    call->model = take_copy(rows);
    call->is_second_opinion = take_int(rows);
    call->error = take_copy(rows);
    call->prompt = take_copy(rows);
    call->reply = take_copy(rows);
    call->tokens = take_int(rows);
    return call;
}

JudgeCall *ledger_judge_call_for(Ledger *ledger, int goal, const char *key)
{
    g_auto(Rows) row =
        QUERY(ledger, SELECT_CALL " AND key = ? AND reply NOT NULL", NUMBER(goal), TEXT(key));
    return next_call(&row);
}

GPtrArray *ledger_judge_calls(Ledger *ledger, int goal, int n)
{
    GPtrArray *calls = g_ptr_array_new_with_free_func((GDestroyNotify)judge_call_free);
    g_auto(Rows) rows =
        QUERY(ledger, SELECT_CALL " AND n = coalesce(?, n) ORDER BY rowid", NUMBER(goal), COUNT(n));
    for (JudgeCall *call; (call = next_call(&rows));)
        g_ptr_array_add(calls, call);
    return calls;
}
