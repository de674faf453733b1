#include "goalctl/ledger/branches.h"
#include "internal.h"

#define OF_QUEUE "SELECT goal FROM branch JOIN activity USING (goal) WHERE is_of_queue AND home = ?"

static const char *id_or_null(const ObjectId *id)
{
    return *id->hex ? id->hex : NULL;
}

void ledger_add_branch(Ledger *ledger, const Goal *goal)
{
    EXECUTE(
        ledger,
        "INSERT INTO branch(goal, home, is_of_queue, is_spent, is_set_aside, base_goal, is_dropped)"
        " VALUES (?, ?, ?, 0, 0, 0, 0)",
        NUMBER(goal->id), TEXT(work_tree_key(ledger->place)), NUMBER(goal->branch->is_of_queue));
}

void ledger_set_branch(Ledger *ledger, const Goal *goal)
{
    const Branch *branch = goal->branch;
    EXECUTE(ledger,
            "UPDATE branch SET name = ?1, work_tree = ?2, start = ?3, result = ?4,"
            " committed = iif(?4 ISNULL, NULL, coalesce(committed, ?5)), is_spent = ?6,"
            " is_set_aside = ?7, problem = ?8, base_goal = ?10, left_out = ?11 WHERE goal = ?9",
            TEXT(branch->name), TEXT(branch->work_tree), TEXT(id_or_null(&branch->start)),
            TEXT(id_or_null(&branch->result)), NUMBER(clock_now()), NUMBER(branch->is_spent),
            NUMBER(branch->is_set_aside), PROSE(branch->problem), NUMBER(goal->id),
            NUMBER(branch->base_goal), PROSE(branch->left));
}

void ledger_drop_branch(Ledger *ledger, int goal)
{
    EXECUTE(ledger,
            "UPDATE branch SET is_dropped = 1, problem = NULL WHERE goal = ? AND result ISNULL",
            NUMBER(goal));
}

void ledger_move_goal(Ledger *ledger, const Goal *goal)
{
    EXECUTE(ledger, "UPDATE goal SET work_tree = ?, root = ? WHERE id = ?",
            TEXT(work_tree_key(ledger->place)), TEXT(ledger->place->root), NUMBER(goal->id));
}

static Goal *goal_or_null(Ledger *ledger, int64_t id)
{
    return id ? ledger_goal(ledger, (int)id) : NULL;
}

Goal *ledger_next_unfinished(Ledger *ledger, int after)
{
    return goal_or_null(
        ledger,
        EXECUTE(
            ledger,
            OF_QUEUE
            " AND goal > ? AND NOT is_dropped AND (result ISNULL OR is_spent AND work_tree NOT NULL)"
            " AND (SELECT state FROM standing WHERE goal = branch.goal"
            " ORDER BY id DESC LIMIT 1) != 'cleared' ORDER BY goal LIMIT 1",
            TEXT(work_tree_key(ledger->place)), NUMBER(after)));
}

Goal *ledger_next_queued(Ledger *ledger, int after, Millis since)
{
    return goal_or_null(
        ledger, EXECUTE(ledger, OF_QUEUE " AND goal > ? AND time >= ? ORDER BY goal LIMIT 1",
                        TEXT(work_tree_key(ledger->place)), NUMBER(after), NUMBER(since)));
}

Goal *ledger_next_with_work_tree(Ledger *ledger, int after)
{
    return goal_or_null(
        ledger,
        EXECUTE(
            ledger,
            "SELECT goal FROM branch WHERE goal > ? AND work_tree NOT NULL ORDER BY goal LIMIT 1",
            NUMBER(after)));
}

Goal *ledger_last_committed(Ledger *ledger, Millis since)
{
    return goal_or_null(ledger,
                        EXECUTE(ledger, OF_QUEUE " AND committed >= ? ORDER BY goal DESC LIMIT 1",
                                TEXT(work_tree_key(ledger->place)), NUMBER(since)));
}
