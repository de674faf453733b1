/* What was made of each claim. */
#include "internal.h"

#include "goalctl/ledger/decisions.h"

#define SELECT_KEY "SELECT goal, n, decision.time, outcome FROM decision"

void ledger_add_decision(Ledger *ledger, int goal, int n, const Decision *decision)
{
    EXECUTE(ledger, "INSERT INTO decision VALUES (NULL, ?, ?, ?, ?, ?)", NUMBER(goal), NUMBER(n),
            NUMBER(decision->time),
            TEXT(decision->is_settled ? outcome_names[decision->outcome] : NULL),
            PROSE(decision->feedback));
    EACH (const Condition, condition, decision->conditions)
        EXECUTE(ledger, "INSERT INTO condition VALUES (?, ?, ?, ?, ?, ?, ?, ?)", NUMBER(goal),
                NUMBER(n), TEXT(condition_kinds[condition->kind].name), PROSE(condition->subject),
                TEXT(status_names[condition->status]), TEXT(mender_names[condition->mender]),
                PROSE(condition->detail), PROSE(condition->cure));
}

Decision *decision_load(Ledger *ledger, int goal, int n)
{
    g_auto(Rows) row = QUERY(ledger,
                             "SELECT time, ifnull(outcome, 'not_achieved'), feedback FROM decision"
                             " WHERE goal = ? AND n = ?",
                             NUMBER(goal), NUMBER(n));
    if (!rows_next(&row))
        return NULL;
    Decision *decision = decision_new();
    decision->time = take_number(&row);
    decision->outcome = TAKE_ENUM(&row, outcome_names);
    decision->is_settled = (decision->feedback = take_copy(&row));
    const char *kinds[N_CONDITION_KINDS];
    for (ConditionKind kind = 0; kind < N_CONDITION_KINDS; kind++)
        kinds[kind] = condition_kinds[kind].name;
    g_auto(Rows) rows = QUERY(ledger,
                              "SELECT kind, subject, status, mender, detail, cure FROM condition"
                              " WHERE goal = ? AND n = ? ORDER BY rowid",
                              NUMBER(goal), NUMBER(n));
    while (rows_next(&rows)) {
        Condition *condition = conditions_add(decision->conditions, TAKE_ENUM(&rows, kinds), NULL);
        condition->subject = take_copy(&rows);
        condition->status = TAKE_ENUM(&rows, status_names);
        condition->mender = TAKE_ENUM(&rows, mender_names);
        condition->detail = take_copy(&rows);
        condition->cure = take_copy(&rows);
    }
    return decision;
}

static GArray *take_keys(Rows rows)
{
    GArray *keys = g_array_new(false, false, sizeof(VerdictKey));
    while (rows_next(&rows)) {
        VerdictKey key;
        key.goal = take_int(&rows);
        key.iteration = take_int(&rows);
        key.time = take_number(&rows);
        key.outcome = TAKE_ENUM(&rows, outcome_names);
        g_array_append_val(keys, key);
    }
    rows_clear(&rows);
    return keys;
}

GArray *ledger_verdicts_on(Ledger *ledger, const ObjectId *tree)
{
    return take_keys(QUERY(ledger,
                           SELECT_KEY " CROSS JOIN iteration USING (goal, n)"
                                      " WHERE tree = ? AND outcome NOT NULL ORDER BY id",
                           TEXT(tree->hex)));
}

GArray *ledger_verdicts_of(Ledger *ledger, int goal)
{
    return take_keys(
        QUERY(ledger, SELECT_KEY " WHERE goal = ? AND outcome NOT NULL ORDER BY n", NUMBER(goal)));
}

char *ledger_open_feedback(Ledger *ledger, int goal)
{
    g_auto(Rows) row = QUERY(ledger,
                             "SELECT iif(outcome = 'not_achieved', feedback, NULL) FROM verdict"
                             " WHERE goal = ? AND judge != 'checks' AND outcome != 'blocked'"
                             " ORDER BY n DESC, id DESC LIMIT 1",
                             NUMBER(goal));
    return rows_next(&row) ? take_copy(&row) : NULL;
}
