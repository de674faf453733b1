#include "goalctl/ledger/cost.h"

#include "internal.h"

#define OF_SESSION " FROM bookmark WHERE host = ? AND session = ?"
#define SESSION(owner) TEXT((owner)->host), TEXT((owner)->session)

void ledger_add_tokens(Ledger *ledger, int goal, int64_t agent, int64_t judge)
{
    EXECUTE(ledger,
            "INSERT INTO spending VALUES (?1, ?2, ?3) ON CONFLICT (goal) DO UPDATE SET"
            " agent = coalesce(agent + ?2, agent, ?2), judge = coalesce(judge + ?3, judge, ?3)",
            NUMBER(goal), COUNT(agent), COUNT(judge));
}

int64_t ledger_tokens(Ledger *ledger, int goal)
{
    return EXECUTE(ledger,
                   "SELECT coalesce(agent, 0) + coalesce(judge, 0) FROM spending WHERE goal = ?",
                   NUMBER(goal));
}

void ledger_skip_rest(Ledger *ledger, int goal, Millis time)
{
    EXECUTE(ledger, "UPDATE activity SET time = ? WHERE goal = ?", NUMBER(time), NUMBER(goal));
}

GPtrArray *ledger_bookmarked_goals(Ledger *ledger, const Owner *session)
{
    GPtrArray *goals = goals_new();
    g_auto(Rows) rows = QUERY(ledger, "SELECT DISTINCT goal" OF_SESSION, SESSION(session));
    while (rows_next(&rows)) {
        Goal *goal = ledger_goal(ledger, take_int(&rows));
        if (goal)
            g_ptr_array_add(goals, goal);
    }
    return goals;
}

int64_t ledger_bookmark(Ledger *ledger, int goal, const Owner *session, const char *path)
{
    g_auto(Rows) row = QUERY(ledger, "SELECT position" OF_SESSION " AND goal = ? AND path = ?",
                             SESSION(session), NUMBER(goal), TEXT(path));
    return rows_next(&row) ? take_number(&row) : UNKNOWN;
}

bool ledger_has_bookmarks(Ledger *ledger, int goal, const Owner *session)
{
    return EXECUTE(ledger, "SELECT 1" OF_SESSION " AND goal = ?", SESSION(session), NUMBER(goal));
}

void ledger_set_bookmark(Ledger *ledger, int goal, const Owner *session, const char *path,
                         int64_t position)
{
    EXECUTE(ledger, "REPLACE INTO bookmark VALUES (?, ?, ?, ?, ?)", SESSION(session), NUMBER(goal),
            TEXT(path), NUMBER(position));
}

void ledger_drop_bookmarks(Ledger *ledger, int goal, const Owner *session)
{
    EXECUTE(ledger, "DELETE" OF_SESSION " AND goal = ?", SESSION(session), NUMBER(goal));
}

int64_t ledger_see_answer(Ledger *ledger, int goal, const char *id, int64_t tokens)
{
    int64_t known = EXECUTE(ledger, "SELECT tokens FROM answer WHERE goal = ? AND id = ?",
                            NUMBER(goal), TEXT(id));
    if (tokens <= known)
        return 0;
    EXECUTE(ledger, "REPLACE INTO answer VALUES (?, ?, ?)", NUMBER(goal), TEXT(id), NUMBER(tokens));
    return tokens - known;
}

#define LAST_BY_THEN " WHERE goal = ?1 AND time <= ?2 ORDER BY id DESC LIMIT 1"

bool ledger_was_worked_on(Ledger *ledger, int goal, const Owner *session, Millis time)
{
    return EXECUTE(ledger,
                   "SELECT (SELECT state = 'active' FROM standing" LAST_BY_THEN ")"
                   " AND (SELECT host = ?3 AND session = ?4 FROM owner" LAST_BY_THEN ")",
                   NUMBER(goal), NUMBER(time), SESSION(session));
}
