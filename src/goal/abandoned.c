#include "goalctl/goal/lifecycle.h"

#include "goalctl/ledger/reviews.h"

bool review_end(Workspace *workspace, Goal *goal, Reason reason, const char *why, GError **error)
{
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    goal_step(workspace, goal, (Step){ .kind = STEP_CLEAR, .reason = reason }, why);
    g_clear_pointer(&goal->activity.doing, g_free);
    ledger_set_activity(workspace->ledger, goal);
    return workspace_commit(workspace, error);
}

/* A review holds its goal's lock from before it is recorded until it has ended. */
static bool is_abandoned(Workspace *workspace, Goal *goal)
{
    if (goal->spec.origin == ORIGIN_GOAL || !state_is_live(goal->standing.state) ||
        lock_is_held_elsewhere(workspace, goal->id))
        return false;
    ledger_refresh(workspace->ledger, goal); /* it may have ended since it was read */
    return state_is_live(goal->standing.state);
}

void review_presume_ended(Workspace *workspace, Goal *goal)
{
    if (!is_abandoned(workspace, goal))
        return;
    goal->standing =
        loop_advance(goal->standing, &goal->spec.settings, &(Step){ .kind = STEP_CLEAR });
    g_free(goal->detail);
    goal->detail = g_strdup(REVIEW_INTERRUPTED);
}

bool reviews_end_abandoned(Workspace *workspace, GError **error)
{
    g_autoptr(GPtrArray) goals = ledger_open_reviews(workspace->ledger);
    EACH (Goal, goal, goals) {
        g_clear_pointer(&goal->spec.settings.notify, g_free); /* this is no news */
        if (is_abandoned(workspace, goal) &&
            !review_end(workspace, goal, REASON_USER, REVIEW_INTERRUPTED, error))
            return false;
    }
    return ledger_ok(workspace->ledger, error);
}
