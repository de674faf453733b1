/* What happens in a session between its Stops. */
#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"
#include "goalctl/evidence.h"
#include "goalctl/ledger/commands.h"
#include "goalctl/toolchain.h"

#include <string.h>

#define MAX_COMMAND (4 * KIB)

static bool runs_on_this_tree(const Goal *goal, const Event *event)
{
    if (!event->command || !command_is_observed(event->command, &goal->spec))
        return false;
    /* A shell whose folder is not told is taken to be where the goal is. */
    const char *home =
        event->workdir || path_is_within(event->dir, goal->spec.root) ? event->dir : goal->spec.dir;
    g_autofree char *start = g_canonicalize_filename(event->workdir ? event->workdir : ".", home);
    return command_runs_in_tree(event->command, start, &goal->spec);
}

static Run *observe(Workspace *workspace, const Goal *goal, const Event *event, GError **error)
{
    g_auto(Snapshot) snapshot = { 0 };
    if (!goal_snapshot(workspace, goal, &snapshot, false, error))
        return NULL;
    g_autofree char *command = text_abridge(event->command, MAX_COMMAND);
    Run *run = run_new(command, RUN_OBSERVED, VIEW_SUBMITTED, &snapshot.tree);
    run->exit = event->exit;
    run->duration = event->duration;
    g_autoptr(Transcript) transcript = transcript_new();
    if (event->output)
        transcript_feed(transcript, event->output, strlen(event->output));
    transcript_finish(transcript, run);
    return run;
}

/* Gives true if the agent is to be briefed in the reply to this event. */
static bool count(Activity *activity, const Event *event)
{
    activity->time = clock_now();
    if (event->kind == EVENT_COMPACTED) {
        activity->needs_briefing = true;
        return false;
    }
    if (event->kind == EVENT_SUBAGENT_START) {
        activity->subagents++;
        activity->subagent_stops++;
        return false;
    }
    activity->tool_calls += event->kind == EVENT_TOOL && activity->tool_calls < G_MAXINT;
    if (event->ends_subagent) {
        /* One that ended without a Stop must not leave its pass to the parent. */
        activity->subagents = MAX(activity->subagents - 1, 0);
        activity->subagent_stops = MIN(activity->subagent_stops, activity->subagents);
    }
    if (event->is_subagents || (event->kind == EVENT_TOOL && activity->subagent_stops))
        return false;
    bool briefs = activity->needs_briefing || event->kind == EVENT_SESSION_START;
    activity->needs_briefing = false;
    return briefs;
}

bool activity_record(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                     GError **error)
{
    if (event->command)
        boundary_add_command(event->command);
    /* A snapshot that fails loses the run, and must not lose the activity. */
    g_autoptr(GError) problem = NULL;
    g_autoptr(Run) run =
        runs_on_this_tree(goal, event) ? observe(workspace, goal, event, &problem) : NULL;
    g_autoptr(ShellCommand) command = run ? NULL : command_to_keep(goal, event);
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    bool briefs = count(&goal->activity, event);
    ledger_set_activity(workspace->ledger, goal);
    if (run)
        ledger_add_run(workspace->ledger, goal->id, goal->iterations + 1, run);
    if (command)
        ledger_add_command(workspace->ledger, goal->id, goal->iterations + 1, command);
    if (!workspace_commit(workspace, error))
        return false;
    if (briefs && goal_is_active(goal))
        notices_add(notices, NOTICE_BRIEFING, goal, NULL);
    return (!problem || failure(error, "%s", problem->message)) &&
           (!briefs || mailbox_prepare(goal, error));
}
