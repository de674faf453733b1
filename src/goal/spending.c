/* What a goal costs. */
#include "spending.h"

#include "goalctl/base/usage.h"
#include "internal.h"

bool goal_spend(Workspace *workspace, Goal *goal, int64_t tokens, GError **error)
{
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    goal->cost.agent_tokens = tokens_add(goal->cost.agent_tokens, tokens);
    return workspace_commit(workspace, error);
}

void goal_end_rest(Workspace *workspace, Goal *goal)
{
    goal->activity.time = clock_now();
    ledger_set_activity(workspace->ledger, goal);
}
