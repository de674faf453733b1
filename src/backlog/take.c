/* A goal is a run's while that run is its owner and alive. Taking one is a single transaction, so
 * two runs never have the same. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/owner.h"

#include <unistd.h>

#define MAX_PROBLEM (2 * KIB)

bool branch_save(Workspace *workspace, const Goal *goal, GError **error)
{
    ledger_begin_durable(workspace->ledger);
    ledger_set_branch(workspace->ledger, goal);
    return workspace_commit(workspace, error);
}

void branch_set_problem(Branch *branch, const char *problem)
{
    g_free(branch->problem);
    branch->problem = problem ? text_abridge(problem, MAX_PROBLEM) : NULL;
}

/* A drive lets go of its goal as it ends, but its run has yet to commit the work. */
static bool is_free(const Goal *goal)
{
    const Owner *owner = &goal->owner;
    if (!owner->session || process_is_us(goal->owner.process))
        return true;
    if (goal->standing.state == STATE_COMPLETE && !goal->branch->is_set_aside)
        return owner_is_gone(owner) && !process_is_alive(owner->process);
    return owner_is_gone(owner);
}

/* A goal that stopped the queue, or was under way when it stopped, is where it goes on. */
bool backlog_is_due(const Goal *goal)
{
    const Standing *standing = &goal->standing;
    bool stopped_queue =
        standing->state == STATE_PAUSED && !goal->branch->is_set_aside &&
        (standing->reason == REASON_USER || standing->reason == REASON_AGENT_FAILED);
    return is_free(goal) && (stopped_queue || standing->state == STATE_QUEUED ||
                             standing->state == STATE_ACTIVE || standing->state == STATE_COMPLETE);
}

static void take(Workspace *checkout, Goal *goal, const Owner *owner)
{
    goal_set_owner(checkout, goal, owner);
    goal->branch->is_set_aside = false;
    ledger_set_branch(checkout->ledger, goal);
}

bool backlog_take_next(Workspace *checkout, int after, const Owner *owner, Goal **goal,
                       GError **error)
{
    ledger_begin_durable(checkout->ledger);
    g_autoptr(Goal) next = NULL;
    while ((next = ledger_next_unfinished(checkout->ledger, after)) && !backlog_is_due(next)) {
        after = next->id;
        goal_unref(next);
    }
    if (next)
        take(checkout, next, owner);
    if (!workspace_commit(checkout, error))
        return false;
    *goal = g_steal_pointer(&next);
    return true;
}

bool backlog_take(Workspace *checkout, Goal *goal, const Owner *owner, GError **error)
{
    goal_begin_write(checkout, goal, WRITE_DURABLE);
    ledger_refresh_branch(checkout->ledger, goal);
    /* A session that is open beside a goal at rest is not at work on it. */
    bool may_take = is_free(goal) || (!goal_is_active(goal) && !owner_is_run(&goal->owner));
    if (may_take)
        take(checkout, goal, owner);
    return workspace_commit(checkout, error) &&
           (may_take ||
            failure(error,
                    "%s is at work on g%d; to take the goal over, first run `goalctl pause g%d`",
                    owner_is_run(&goal->owner) ? "another `goalctl run`" : "an agent's session",
                    goal->id, goal->id));
}

bool backlog_release(Workspace *checkout, Goal *goal, const char *problem, bool is_set_aside,
                     GError **error)
{
    goal_begin_write(checkout, goal, WRITE_DURABLE);
    ledger_refresh_branch(checkout->ledger, goal);
    if (process_is_us(goal->owner.process)) {
        if (problem && !*goal->branch->result.hex) /* after that, only the removal can fail */
            branch_set_problem(goal->branch, problem);
        goal->branch->is_set_aside = is_set_aside;
        ledger_set_branch(checkout->ledger, goal);
        goal->owner.released = true;
        ledger_add_owner(checkout->ledger, goal);
    }
    return workspace_commit(checkout, error);
}
