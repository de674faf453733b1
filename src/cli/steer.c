/* start, status, pause, resume and clear. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/host.h"
#include "goalctl/model/owner.h"

static void print_status(const Call *call, const GPtrArray *goals)
{
    const Workspace *workspace = call->workspace;
    Store *store = workspace && !call->values[OPT_ALL] ? workspace->store : NULL;
    g_autoptr(Page) page = page_new(PAGE_WIDTH);
    EACH (const Goal, goal, goals) {
        if (page->lines->len)
            page_gap(page);
        view_status(page, workspace ? workspace->ledger : NULL, store, goal);
        if (workspace && !goal->branch && !g_str_equal(goal->spec.root, workspace->place->root))
            view_work_tree(page, goal);
    }
    bool has_table = false;
    EACH (const Goal, goal, goals) {
        if (!workspace || !goal->branch || !call->values[OPT_ALL])
            continue;
        if (!has_table) {
            page_gap(page);
            view_backlog_heading(page);
        }
        has_table = true;
        g_autofree char *go_on = goal_command_to_take(goal);
        view_backlog_row(page, workspace->ledger, goal, go_on);
    }
    if (!goals->len)
        page_line(page, STYLE_PLAIN,
                  "No goal has been started here. Type /goalctl <objective> in your agent.");
    print_page(call, page);
}

bool read_typed_goal(const Call *call, TypedGoal *typed, GError **error)
{
    if (!read_piped_plan(call, &typed->plan, error) ||
        !(typed->objective = read_text(call, MAX_OBJECTIVE, error)))
        return false;
    typed->dir = path_resolve(call->dir);
    typed->options = (StartOptions){ .dir = typed->dir,
                                     .objective = typed->objective,
                                     .flags = call->goal_flags,
                                     .obeys_environment = true,
                                     .plan_text = typed->plan };
    return true;
}

void typed_goal_clear(TypedGoal *typed)
{
    g_free(typed->dir);
    g_free(typed->objective);
    g_free(typed->plan);
}

bool run_start(Call *call, GError **error)
{
    g_auto(TypedGoal) typed = { 0 };
    if (!read_typed_goal(call, &typed, error))
        return false;
    bool is_agent = host_runs_this_shell();
    /* An agent could set the variables, and so choose its own examiner. */
    typed.options.obeys_environment = !is_agent;
    typed.options.stop_timeout = DEFAULT_STOP_TIMEOUT;
    g_autoptr(GPtrArray) warnings = strings_new(), started = goals_new();
    Goal *goal = goal_start(&typed.options, warnings, error);
    warn_all(warnings);
    if (!goal)
        return false;
    g_ptr_array_add(started, goal);
    g_autofree char *briefing = is_agent ? host_briefing(goal, call->program) : NULL;
    call->values[OPT_NO_PAGER] = "";
    if (call->values[OPT_JSON])
        print_json(json_wrap("goal", goal_json(NULL, goal)));
    else if (briefing)
        say("%s", briefing);
    else
        print_status(call, started);
    return true;
}

static const char *named_goal(const Call *call)
{
    return call->values[OPT_GOAL] ? call->values[OPT_GOAL] : call_argument(call, 0);
}

/* Unless all are asked for: the live goals, or else the newest. */
static GPtrArray *goals_to_show(const Call *call, Workspace *workspace, GError **error)
{
    g_autoptr(GPtrArray) goals =
        named_goal(call) ? goals_new()
                         : (call->values[OPT_ALL] ? goals_list_all : goals_list)(workspace, error);
    if (named_goal(call)) {
        Goal *goal = goal_find(workspace, named_goal(call), error);
        g_ptr_array_add(goals, goal);
        return goal ? g_steal_pointer(&goals) : NULL;
    }
    if (!goals || call->values[OPT_JSON] || call->values[OPT_ALL])
        return g_steal_pointer(&goals);
    GPtrArray *shown = goals_new();
    EACH (Goal, goal, goals)
        if (state_is_live(goal->standing.state) ||
            (!shown->len && goal == goals->pdata[goals->len - 1]))
            g_ptr_array_add(shown, goal_ref(goal));
    return shown;
}

bool run_status(Call *call, GError **error)
{
    Workspace *workspace = call->workspace;
    g_autoptr(GPtrArray) goals = goals_to_show(call, workspace, error);
    if (goals && call->values[OPT_JSON]) {
        cJSON *array = cJSON_CreateArray();
        EACH (const Goal, goal, goals)
            cJSON_AddItemToArray(array, goal_json(workspace->ledger, goal));
        print_json(json_wrap("goals", array));
    } else if (goals) {
        call->values[OPT_NO_PAGER] = call->values[OPT_ALL] ? call->values[OPT_NO_PAGER] : "";
        print_status(call, goals);
    }
    return goals;
}

static bool control(const Call *call, Verb verb, GError **error)
{
    Workspace *workspace = call->workspace;
    g_autoptr(Goal) goal = goal_choose(workspace, verb, named_goal(call), NULL, error);
    g_autofree char *run = goal ? goal_run_command(goal) : NULL;
    if (!goal || !goal_control(workspace, goal, verb, NULL, error))
        return false;
    g_autofree char *state = goal_state_text(goal);
    if (verb == VERB_PAUSE && run)
        say("g%d is %s, so the agent is stopped. `%s` goes on.", goal->id, state, run);
    else if (verb == VERB_RESUME && run)
        say("g%d is %s. If nothing drives its agent, run `%s`.", goal->id, state, run);
    else if (verb == VERB_PAUSE)
        say("g%d is %s, so the agent may stop. `goalctl resume g%d` goes on.", goal->id, state,
            goal->id);
    else if (verb == VERB_CLEAR && goal->branch && goal->branch->is_dropped)
        say("g%d was complete, and its work will now not be committed.", goal->id);
    else if (verb == VERB_CLEAR)
        say("g%d is %s. `goalctl history g%d` still shows what happened.", goal->id, state,
            goal->id);
    else
        say("g%d is %s. %s to set it going.", goal->id, state,
            goal->owner.session ? "Send the agent any message"
                                : "Start an agent here, and send it any message,");
    return true;
}

bool run_pause(Call *call, GError **error)
{
    return control(call, VERB_PAUSE, error);
}

bool run_resume(Call *call, GError **error)
{
    return control(call, VERB_RESUME, error);
}

bool run_clear(Call *call, GError **error)
{
    return control(call, VERB_CLEAR, error);
}
