#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/owner.h"

/* A first word such as g2 names the goal, and the rest is the text. */
static const char *take_goal_name(Call *call)
{
    const char *first = call_argument(call, 0);
    if (call->values[OPT_GOAL] || !first || !goal_id_parse(first))
        return call->values[OPT_GOAL];
    g_ptr_array_remove_index(call->arguments, 0);
    return first;
}

static void print_outcome(const Goal *goal, bool has_dropped)
{
    g_autofree char *checks = goal_checks_text(goal), *judges = goal_judges_text(goal),
                    *state = goal_state_text(goal), *run = goal_run_command(goal);
    say("g%d is amended. Checks: %s. Judge: %s.", goal->id, checks, judges);
    g_autofree char *dropped = strings_summary(goal->spec.settings.drop, 20);
    if (has_dropped)
        say("Dropped so far: %s.", dropped);
    if (goal->standing.state == STATE_QUEUED)
        say("It is still queued.");
    else if (run && !owner_is_driving(&goal->owner))
        say("It is %s; `%s` goes on.", state, run);
    else if (!goal_is_active(goal))
        say("It is still %s; `goalctl resume g%d` goes on.", state, goal->id);
    else if (run)
        say("The agent hears of it at its next turn.");
    else
        say("The agent hears of it at its next tool call or stop. If it is idle, send it any message.");
}

bool run_amend(Call *call, GError **error)
{
    Workspace *workspace = call->workspace;
    const char *name = take_goal_name(call);
    g_autofree char *text = read_text(call, MAX_OBJECTIVE, error), *dir = path_resolve(call->dir);
    g_autoptr(Goal) goal = text ? goal_choose(workspace, VERB_AMEND, name, NULL, error) : NULL;
    if (!goal)
        return false;
    /* Only a hook knows the time-out that it was installed with. */
    const AmendOptions options = { text, call->goal_flags, dir, DEFAULT_STOP_TIMEOUT };
    g_autoptr(GPtrArray) warnings = strings_new();
    bool is_on_branch =
        goal->branch && goal->standing.state != STATE_QUEUED && file_exists(goal->spec.root);
    g_autoptr(Workspace) own = NULL;
    if (is_on_branch && !(workspace = own = workspace_open(goal->spec.root, LEDGER_WRITE, error)))
        return false;
    if (!goal_amend(workspace, goal, &options, warnings, error))
        return false;
    warn_all(warnings);
    if (call->values[OPT_JSON])
        print_json(json_wrap("goal", goal_json(workspace->ledger, goal)));
    else
        print_outcome(goal, json_get(call->goal_flags, "drop"));
    return true;
}
