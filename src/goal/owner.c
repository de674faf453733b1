/* Which session a goal belongs to. */
#include "goalctl/goal/lifecycle.h"

#define WORK_WINDOW (10 * MINUTE) /* a tool call is reported only when it has ended */

bool owner_is_gone(const Owner *owner)
{
    return owner->session && (owner->released || process_has_ended(owner->process));
}

bool owner_is_session(const Owner *owner, const Event *event)
{
    return owner->session && g_strcmp0(owner->session, event->session) == 0 &&
           g_strcmp0(owner->host, event->host) == 0;
}

Owner owner_of_event(const Event *event)
{
    return (Owner){ .host = event->host, .session = event->session, .process = process_host() };
}

void goal_set_owner(Workspace *workspace, Goal *goal, const Owner *owner)
{
    const Owner copy = { g_strdup(owner->host), g_strdup(owner->session), owner->process,
                         owner->released };
    g_free(goal->owner.host);
    g_free(goal->owner.session);
    goal->owner = copy;
    ledger_add_owner(workspace->ledger, goal);
}

bool others_are_at_work(Workspace *workspace, const Goal *goal)
{
    g_autoptr(GPtrArray) live = ledger_goals(workspace->ledger, GOALS_LIVE);
    EACH (const Goal, other, live)
        if (other->id != goal->id && goal_is_active(other) && other->owner.session &&
            !owner_is_gone(&other->owner) && clock_now() - other->activity.time < WORK_WINDOW)
            return true;
    return false;
}
