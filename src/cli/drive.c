#include "drive.h"

#include "goalctl/base/text.h"
#include "goalctl/host/wording.h"
#include "interrupt.h"
#include "monitor.h"

#include <string.h>

/* A goal that is still active has been taken over by another session. */
static const int exit_statuses[N_STATES] = {
    [STATE_COMPLETE] = 0, [STATE_ACTIVE] = 1, [STATE_CLEARED] = 1, [STATE_QUEUED] = 1,
    [STATE_BLOCKED] = 3,  [STATE_PAUSED] = 4, [STATE_WAITING] = 5, [STATE_JUDGE_ERROR] = 6,
};

int exit_status_of(const Goal *goal)
{
    return exit_statuses[goal->standing.state];
}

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

static void tell_beginning(const Goal *goal, bool is_new)
{
    g_autofree char *checks = goal_checks_text(goal), *judges = goal_judges_text(goal);
    warn("goal g%d %s. Checks: %s. Judge: %s.", goal->id, is_new ? "has started" : "goes on",
         checks, judges);
}

bool drive(const Call *call, Workspace *workspace, Goal *goal, DriveOptions options, bool is_new,
           GPtrArray *notices, bool *was_interrupted, GError **error)
{
    g_autoptr(Interrupter) interrupter = interrupter_new(goal, was_interrupted, error);
    if (!interrupter)
        return false;
    tell_beginning(goal, is_new);
    g_autoptr(Monitor) monitor = monitor_new();
    Audience audience = { call, monitor };
    options.listener =
        (DriveListener){ word, is_doing, relay, has_stopped, pass_on, permits, &audience };
    return goal_drive(workspace, goal, &options, notices, error);
}

char *folder_of_run(const Call *call)
{
    const char *named = json_text(call->goal_flags, "dir");
    g_autofree char *here = path_resolve(call->dir);
    return path_as_typed(named ? named : ".", here);
}

static void append_option(GString *command, const char *name, const char *value)
{
    g_autofree char *quoted = value ? text_shell_word(value) : NULL;
    if (quoted)
        g_string_append_printf(command, " --%s%s%s", name, *value == '-' ? "=" : " ", quoted);
}

/* The goal keeps its own options, but not those of the run. */
char *command_to_go_on(const Call *call, const Goal *goal)
{
    GString *command = g_string_new("goalctl");
    if (call->values[OPT_DIR] || json_get(call->goal_flags, "dir")) {
        g_autofree char *folder = folder_of_run(call), *dir = text_shell_word(folder);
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
    if (goal)
        g_string_append_printf(command, " --goal g%d", goal->id);
    else
        g_string_append(command, " --queue");
    return g_string_free(command, false);
}

void tell_standing(const Call *call, const GPtrArray *notices, const char *more)
{
    g_autofree char *standing = wording_for_user(notices, NULL);
    (call->values[OPT_JSON] ? warn : say)("%s%s%s", standing ? standing + strlen("goalctl: ") : "",
                                          standing && more ? "\n" : "", more ? more : "");
}
