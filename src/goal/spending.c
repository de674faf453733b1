/* What a goal costs. */

#include "goalctl/goal/lifecycle.h"
#include "goalctl/ledger/cost.h"
#include "goalctl/model/owner.h"

bool goal_spend(Workspace *workspace, Goal *goal, int64_t tokens, GError **error)
{
    ledger_begin(workspace->ledger);
    ledger_add_tokens(workspace->ledger, goal->id, tokens, UNKNOWN);
    ledger_refresh(workspace->ledger, goal);
    return workspace_commit(workspace, error);
}

void goal_end_rest(Workspace *workspace, Goal *goal)
{
    goal->activity.time = clock_now();
    ledger_skip_rest(workspace->ledger, goal->id, goal->activity.time);
}

void goal_interrupt(Workspace *workspace, Goal *goal)
{
    bool is_driven = owner_is_driving(&goal->owner);
    bool is_examined = goal->activity.doing && lock_is_held_elsewhere(workspace, goal->id);
    if (!goal_is_active(goal) || !(is_driven || is_examined))
        goal_end_rest(workspace, goal);
    goal->activity.time = clock_now();
    ledger_set_activity(workspace->ledger, goal);
}
