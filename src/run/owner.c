/* How a goal comes to be driven, and stops being so. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/goal/start.h"
#include "goalctl/model/owner.h"

#define TAKE_OVER_PATIENCE MINUTE

bool drive_is_ours(const Goal *goal)
{
    return owner_is_run(&goal->owner) && process_is_us(goal->owner.process);
}

bool drive_holds(const Goal *goal)
{
    return goal_is_active(goal) && drive_is_ours(goal);
}

/* With no judge named, a goal is judged by its agent's program. */
static bool has_judge(const Settings *settings, const Agent *agent, GError **error)
{
    return settings->judge || agent_can_judge(agent) ||
           misuse(error,
                  "a cmd: agent has no read-only mode, so it cannot be its own judge; give "
                  "the goal a --judge, such as claude, codex or devin, or with no plan, checks");
}

bool drive_can_judge(const GoalSpec *spec, const Agent *agent, GError **error)
{
    return has_judge(&spec->settings, agent, error) && spec_require_check(spec, error);
}

bool drive_will_judge(const StartOptions *options, const Agent *agent, GError **error)
{
    g_autoptr(Goal) draft = goal_new();
    g_autoptr(GPtrArray) repeated = strings_new();
    return goal_configure(draft, options, NULL, repeated, error) &&
           drive_can_judge(&draft->spec, agent, error);
}

Goal *drive_start(const Agent *agent, const StartOptions *options, GPtrArray *warnings,
                  GError **error)
{
    if (!drive_will_judge(options, agent, error))
        return NULL;
    g_autofree char *spec = g_strdup(agent_spec(agent));
    StartOptions owned = *options;
    owned.owner = owner_of_run(spec);
    owned.stop_timeout = DRIVEN_STOP_TIMEOUT;
    return goal_start(&owned, warnings, error);
}

static bool take_over(Workspace *workspace, Goal *goal, const Agent *agent, GError **error)
{
    ledger_refresh_settings(workspace->ledger, goal);
    if (!ledger_ok(workspace->ledger, error) || !drive_can_judge(&goal->spec, agent, error))
        return false;
    if (goal_is_active(goal) && goal->owner.session && !owner_is_gone(&goal->owner) &&
        !drive_is_ours(goal))
        return failure(error,
                       "%s is at work on g%d; to take the goal over, first run `goalctl pause g%d`",
                       owner_is_run(&goal->owner) ? "another `goalctl run`" : "an agent's session",
                       goal->id, goal->id);
    g_autofree char *spec = g_strdup(agent_spec(agent));
    const Owner owner = owner_of_run(spec);
    mailbox_drop_claim(goal, NULL); /* the turn that left it never ended */
    return goal_control(workspace, goal, VERB_RESUME, &owner, error);
}

bool drive_take_over(Workspace *workspace, Goal *goal, const Agent *agent, GError **error)
{
    if (!goal_is_here(workspace, goal, error) ||
        !lock_take(workspace, LOCK_START, LOCK_EXCLUSIVE, TAKE_OVER_PATIENCE, error))
        return false;
    bool ok = take_over(workspace, goal, agent, error);
    lock_release(workspace, LOCK_START);
    return ok;
}

bool drive_release(Workspace *workspace, Goal *goal, GError **error)
{
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    if (drive_is_ours(goal)) {
        goal->owner.released = true;
        ledger_add_owner(workspace->ledger, goal);
    }
    return workspace_commit(workspace, error);
}

/* It has a connection of its own, and keeps clear of the locks, which the whole process shares. */
bool drive_interrupt(const char *dir, int id, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(dir, LEDGER_WRITE, error);
    if (!workspace)
        return false;
    g_autoptr(Goal) goal = workspace->ledger ? ledger_goal(workspace->ledger, id) : NULL;
    if (!goal)
        return failure(error, "cannot read g%d", id);
    return !drive_holds(goal) || goal_control(workspace, goal, VERB_PAUSE, NULL, error);
}
