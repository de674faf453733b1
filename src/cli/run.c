/* run: driving an agent with no hooks. */
#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"
#include "goalctl/host/wording.h"
#include "goalctl/run.h"
#include "interrupt.h"
#include "monitor.h"

#include <string.h>

/* A goal that is still active has been taken over by another session. */
static const int exit_statuses[N_STATES] = {
    [STATE_COMPLETE] = 0, [STATE_ACTIVE] = 1,  [STATE_CLEARED] = 1,     [STATE_BLOCKED] = 3,
    [STATE_PAUSED] = 4,   [STATE_WAITING] = 5, [STATE_JUDGE_ERROR] = 6,
};

typedef struct {
    const Call *call;
    Monitor *monitor;
} Audience;

static char *word(const GPtrArray *notices, void *data)
{
    return wording_for_agent(notices, ((const Audience *)data)->call->program);
}

static void is_doing(const Goal *goal, int iteration, const char *what, void *data)
{
    monitor_doing(((const Audience *)data)->monitor, goal, iteration, what);
}

static void relay(const Goal *goal, int iteration, Remark kind, const char *text, void *data)
{
    const Audience *audience = data;
    if (audience->call->values[OPT_VERBOSE])
        monitor_relay(audience->monitor, goal, iteration, kind, text);
}

static void has_stopped(const Goal *goal, const Iteration *iteration, void *data)
{
    monitor_stopped(((const Audience *)data)->monitor, goal, iteration);
}

static void pass_on(const char *warning, void *data)
{
    monitor_warn(((const Audience *)data)->monitor, warning);
}

static bool permits(const char *what, const Watch *watch, void *data)
{
    const Audience *audience = data;
    return audience->call->values[OPT_APPROVE_ALL] || monitor_ask(audience->monitor, what, watch);
}

static bool check_usage(const Call *call, GError **error)
{
    if (!call->values[OPT_AGENT])
        return misuse(
            error,
            "`run` needs --agent before the objective: devin, claude, codex, acp:COMMAND or cmd:COMMAND");
    if (!call->values[OPT_GOAL])
        return true;
    int options = cJSON_GetArraySize(call->goal_flags) - !!json_get(call->goal_flags, "dir");
    return (!options && !call->arguments->len) ||
           misuse(
               error,
               "--goal goes on with a goal as it is; to change its objective or options, first run `goalctl amend`");
}

static Goal *start_goal(const Call *call, const Agent *agent, Workspace **workspace, GError **error)
{
    g_autofree char *plan = NULL;
    if (!read_piped_plan(call, &plan, error))
        return NULL;
    g_autofree char *objective = read_text(call, MAX_OBJECTIVE, error),
                    *dir = path_resolve(call->dir);
    if (!objective)
        return NULL;
    const StartOptions options = {
        .dir = dir,
        .objective = objective,
        .flags = call->goal_flags,
        .obeys_environment = true,
        .plan_text = plan,
    };
    g_autoptr(GPtrArray) warnings = strings_new();
    g_autoptr(Goal) goal = drive_start(agent, &options, warnings, error);
    warn_all(warnings);
    if (!goal || !(*workspace = workspace_open(goal->spec.dir, LEDGER_WRITE, error)))
        return NULL;
    return g_steal_pointer(&goal);
}

static Goal *resume_goal(const Call *call, const Agent *agent, Workspace **workspace,
                         GError **error)
{
    const char *named = json_text(call->goal_flags, "dir");
    g_autofree char *here = path_resolve(call->dir),
                    *dir = path_as_typed(named ? named : ".", here);
    if (!(*workspace = workspace_find(dir, LEDGER_WRITE, error)))
        return NULL;
    g_autoptr(Goal) goal =
        goal_choose(*workspace, VERB_RESUME, call->values[OPT_GOAL], NULL, error);
    return goal && drive_take_over(*workspace, goal, agent, error) ? g_steal_pointer(&goal) : NULL;
}

static void tell_beginning(const Call *call, const Goal *goal)
{
    g_autofree char *checks = goal_checks_text(goal);
    warn("goal g%d %s. Checks: %s. Judge: %s.", goal->id,
         call->values[OPT_GOAL] ? "goes on" : "has started", checks, goal_judge(goal));
}

static bool drive(const Call *call, Workspace *workspace, Goal *goal, DriveOptions options,
                  GPtrArray *notices, GError **error)
{
    g_autoptr(Interrupter) interrupter = interrupter_new(goal, error);
    if (!interrupter)
        return false;
    tell_beginning(call, goal);
    g_autoptr(Monitor) monitor = monitor_new();
    Audience audience = { call, monitor };
    options.listener =
        (DriveListener){ word, is_doing, relay, has_stopped, pass_on, permits, &audience };
    return goal_drive(workspace, goal, &options, notices, error);
}

static void append_option(GString *command, const char *name, const char *value)
{
    g_autofree char *quoted = value ? text_shell_word(value) : NULL;
    if (quoted)
        g_string_append_printf(command, " --%s%s%s", name, *value == '-' ? "=" : " ", quoted);
}

/* The goal keeps its own options, but not those of the run. */
static char *command_to_go_on(const Call *call, const Goal *goal)
{
    GString *command = g_string_new("goalctl");
    if (call->values[OPT_DIR] || json_get(call->goal_flags, "dir")) {
        g_autofree char *dir = text_shell_word(goal->spec.dir);
        g_string_append_printf(command, " -C %s", dir);
    }
    g_string_append(command, " run");
    append_option(command, "agent", call->values[OPT_AGENT]);
    EACH (const char, arg, call->agent_args)
        append_option(command, "agent-arg", arg);
    g_string_append(command, call->values[OPT_FRESH] ? " --fresh" : "");
    g_string_append(command, call->values[OPT_APPROVE_ALL] ? " --approve-all" : "");
    append_option(command, "retry-for", call->values[OPT_RETRY_FOR]);
    append_option(command, "turn-timeout", call->values[OPT_TURN_TIMEOUT]);
    append_option(command, "idle-timeout", call->values[OPT_IDLE_TIMEOUT]);
    g_string_append(command, call->values[OPT_VERBOSE] ? " --verbose" : "");
    g_string_append_printf(command, " --goal g%d", goal->id);
    return g_string_free(command, false);
}

static void tell_ending(const Call *call, Workspace *workspace, const Goal *goal,
                        const GPtrArray *notices)
{
    g_autofree char *standing = wording_for_user(notices, NULL),
                    *command = command_to_go_on(call, goal);
    g_autoptr(GString) text = g_string_new(standing + strlen("goalctl: "));
    if (goal_is_active(goal))
        g_string_append(text, "\nAnother session has taken it over.");
    else if (state_is_live(goal->standing.state))
        g_string_append_printf(text, "\nTo go on: %s", command);
    (call->values[OPT_JSON] ? warn : say)("%s", text->str);
    if (call->values[OPT_JSON])
        print_json(goal_json(workspace->ledger, goal));
}

bool run_agent(Call *call, GError **error)
{
    DriveOptions options = { .is_fresh = call->values[OPT_FRESH],
                             .turn_timeout = DEFAULT_TURN_TIMEOUT,
                             .idle_timeout = UNKNOWN,
                             .retry_for = UNKNOWN };
    if (!check_usage(call, error) ||
        !call_duration(call, OPT_RETRY_FOR, &options.retry_for, error) ||
        !call_duration(call, OPT_TURN_TIMEOUT, &options.turn_timeout, error) ||
        !call_duration(call, OPT_IDLE_TIMEOUT, &options.idle_timeout, error))
        return false;
    boundary_add_command(call->values[OPT_AGENT]);
    g_autoptr(Agent) agent = options.agent =
        agent_new(call->values[OPT_AGENT], call->agent_args, call->program, error);
    if (!agent)
        return false;
    g_autoptr(Workspace) workspace = NULL;
    g_autoptr(Goal) goal =
        (call->values[OPT_GOAL] ? resume_goal : start_goal)(call, agent, &workspace, error);
    g_autoptr(GPtrArray) notices = notices_new();
    if (!goal)
        return false;
    if (!drive(call, workspace, goal, options, notices, error)) {
        g_autofree char *command = command_to_go_on(call, goal);
        g_prefix_error(error,
                       "g%d stands as it was last recorded, and `%s` goes on. The run failed: ",
                       goal->id, command);
        return false;
    }
    tell_ending(call, workspace, goal, notices);
    call->exit_status = exit_statuses[goal->standing.state];
    return true;
}
