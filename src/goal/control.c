/* The user's controls. They take no lock, so that they work while a check or the judge runs. */
#include "goalctl/goal/lifecycle.h"

#include "goalctl/ledger/branches.h"

bool goal_control(Workspace *workspace, Goal *goal, Verb verb, const Owner *adopter, GError **error)
{
    static const StepKind steps[] = {
        [VERB_PAUSE] = STEP_PAUSE, [VERB_RESUME] = STEP_RESUME, [VERB_CLEAR] = STEP_CLEAR
    };
    g_assert(verb < G_N_ELEMENTS(steps));
    if (verb == VERB_RESUME && adopter &&
        !goal_renew_baseline(workspace, goal, ADOPTER_AT_REST, error))
        return false;
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    goal_interrupt(workspace, goal);
    goal_step(workspace, goal, (Step){ .kind = steps[verb] }, NULL);
    if (verb == VERB_RESUME && goal_is_active(goal)) {
        if (adopter)
            goal_set_owner(workspace, goal, adopter);
        else if (owner_is_gone(&goal->owner)) /* the next session here takes it, as after `start` */
            goal_set_owner(workspace, goal, &(Owner){ .host = goal->owner.host });
        goal->activity.needs_briefing = !adopter;
        goal->activity.tool_calls = goal->activity.subagents = goal->activity.subagent_stops = 0;
    }
    if (verb == VERB_CLEAR && goal->branch && goal->standing.state == STATE_COMPLETE) {
        ledger_drop_branch(workspace->ledger, goal->id);
        ledger_refresh_branch(workspace->ledger, goal);
    }
    ledger_set_activity(workspace->ledger, goal);
    return workspace_commit(workspace, error);
}
