/* Moving a goal through the state machine, and telling the user when it comes to rest. */
#include "goalctl/goal/lifecycle.h"

#include "goalctl/base/text.h"
#include "goalctl/ledger/cost.h"

#define NOTIFY_TIMEOUT (10 * SECOND)
#define MAX_DETAIL (4 * KIB)

void goal_begin_write(Workspace *workspace, Goal *goal, Durability durability)
{
    (durability == WRITE_DURABLE ? ledger_begin_durable : ledger_begin)(workspace->ledger);
    ledger_refresh(workspace->ledger, goal);
}

/* The limits and the cost are taken as they are now. A claim that would be examined under settings
 * that have since been amended lapses at once. */
static Standing advance(Workspace *workspace, const Goal *goal, Step step)
{
    g_autoptr(Goal) amended = goal->is_outdated ? ledger_goal(workspace->ledger, goal->id) : NULL;
    const Settings *settings = amended ? &amended->spec.settings : &goal->spec.settings;
    step.now = clock_now();
    step.tokens = ledger_tokens(workspace->ledger, goal->id);
    Standing standing = loop_advance(goal->standing, settings, &step);
    if (goal->is_outdated && step.kind == STEP_ATTEMPT)
        return loop_advance(standing, settings, &(Step){ .kind = STEP_MESSAGE });
    return standing;
}

void goal_step(Workspace *workspace, Goal *goal, Step step, const char *detail)
{
    GoalState before = goal->standing.state;
    int64_t open_claim = goal->standing.open_claim;
    goal->standing = advance(workspace, goal, step);
    if (goal->standing.state != before) {
        g_free(goal->detail);
        goal->detail = detail && !goal_is_active(goal) ? text_abridge(detail, MAX_DETAIL) : NULL;
    }
    if (before == STATE_ACTIVE && !goal_is_active(goal))
        g_ptr_array_add(workspace->ended, goal_ref(goal));
    if (before == STATE_ACTIVE || goal->standing.state != before ||
        goal->standing.open_claim != open_claim)
        ledger_add_standing(workspace->ledger, goal);
}

/* The facts go in variables, where no text can become part of the command. */
static void notify(const Goal *goal)
{
    const char *reason = reason_names[goal->standing.reason];
    g_autofree char *objective = text_summary(goal->spec.objective, 500),
                    *explanation = goal_explanation(goal),
                    *detail = text_summary(explanation, 1000);
    g_autoptr(GPtrArray) env = strings_new();
    strings_addf(env, "GOAL_ID=g%d", goal->id);
    strings_addf(env, "GOAL_STATE=%s", state_names[goal->standing.state]);
    strings_addf(env, "GOAL_REASON=%s", reason ? reason : "");
    strings_addf(env, "GOAL_DETAIL=%s", detail);
    strings_addf(env, "GOAL_OBJECTIVE=%s", objective);
    strings_addf(env, "GOAL_DIR=%s", goal->spec.dir);
    g_ptr_array_add(env, NULL);
    const ProcessSpec spec = {
        .argv = LIST("/bin/sh", "-c", goal->spec.settings.notify),
        .dir = goal->spec.dir,
        .env = (const char *const *)env->pdata,
        .timeout = NOTIFY_TIMEOUT,
        .max_output = MIB,
    };
    process_free(process_run(&spec, NULL));
}

bool workspace_commit(Workspace *workspace, GError **error)
{
    bool ok = ledger_commit(workspace->ledger, error);
    EACH (const Goal, goal, workspace->ended)
        if (ok && goal->spec.settings.notify)
            notify(goal);
    workspace->has_ended_goal |= ok && workspace->ended->len;
    g_ptr_array_set_size(workspace->ended, 0);
    return ok;
}

void goal_announce(Workspace *workspace, Goal *goal, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *doing = g_strdup_vprintf(format, args);
    va_end(args);
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    g_free(goal->activity.doing);
    goal->activity.doing = g_steal_pointer(&doing);
    goal->activity.time = clock_now();
    ledger_set_activity(workspace->ledger, goal);
    workspace_commit(workspace, NULL); /* a lasting fault shows at the next write that matters */
}
