/* What every Stop records, whatever the agent asked for. */
#include "internal.h"

#include "goalctl/base/text.h"

Iteration *stop_iteration(const Stop *stop, Claim *claim, GError **error)
{
    Iteration *iteration = iteration_take(stop->workspace, stop->goal, error);
    if (!iteration) {
        claim_free(claim);
        return NULL;
    }
    iteration->claim = claim;
    iteration->report = mailbox_report(stop->goal);
    iteration->last_message =
        stop->last_message ? text_abridge(stop->last_message, MAX_AGENT_TEXT) : NULL;
    return iteration;
}

Step stop_step(const Stop *stop, StepKind kind, const Iteration *iteration)
{
    Ledger *ledger = stop->workspace->ledger;
    Goal *goal = stop->goal;
    g_autofree char *report =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, iteration->report, -1);
    bool has_new_tree = ledger_see(ledger, goal->id, iteration->tree.hex);
    bool has_new_report = *iteration->report && ledger_see(ledger, goal->id, report);
    const Step step = { .kind = kind,
                        .used_tools = goal->activity.tool_calls,
                        .progressed = has_new_tree || has_new_report };
    goal->activity.time = clock_now();
    goal->activity.tool_calls = 0;
    goal->activity.needs_briefing = false;
    g_clear_pointer(&goal->activity.doing, g_free);
    ledger_set_activity(ledger, goal);
    return step;
}

static void tell_changes(const Stop *stop, const Iteration *iteration)
{
    g_autofree char *summary = changes_summary(iteration->changes),
                    *names = changes_names(iteration->changes);
    const char *since = iteration->n == 1 ? "the goal began" : "your last stop";
    if (iteration->changes->len)
        g_string_append_printf(stop->news, "Changed since %s (%s): %s\n", since, summary, names);
    else
        g_string_append_printf(stop->news, "No file has changed since %s.\n", since);
}

/* Sending the agent back is no use if it has nothing to do but wait, or has only been polling. */
static bool only_waits(const Goal *goal, const Step *step)
{
    return !step->used_tools ||
           loop_advance(goal->standing, &goal->spec.settings, step).reason == REASON_STALLED;
}

/* `may_rest` is NULL unless a background task will wake the agent. */
static bool record(const Stop *stop, Claim *note, Millis waited, bool *may_rest, GError **error)
{
    Workspace *workspace = stop->workspace;
    Goal *goal = stop->goal;
    g_autoptr(Iteration) iteration = stop_iteration(stop, note, error);
    if (!iteration)
        return false;
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    if (note)
        ledger_add_claim(workspace->ledger, goal->id, note);
    ledger_add_iteration(workspace->ledger, goal->id, iteration);
    Step step = stop_step(stop, STEP_STOP, iteration);
    bool rests = may_rest && (*may_rest = only_waits(goal, &step));
    if (note || rests)
        step.kind = note && note->kind == CLAIM_PROGRESS ? STEP_PROGRESS : STEP_WAIT;
    step.waited = waited;
    goal_step(workspace, goal, step, NULL);
    if (!workspace_commit(workspace, error))
        return false;
    goal->iterations = iteration->n;
    if (note)
        mailbox_drop_claim(goal, note->token);
    if (goal_is_active(goal) && !rests)
        tell_changes(stop, iteration);
    return true;
}

bool stop_record(const Stop *stop, Claim *note, Millis waited, GError **error)
{
    return record(stop, note, waited, NULL, error);
}

bool stop_record_beside_task(const Stop *stop, const char *task, bool *may_rest, GError **error)
{
    if (!record(stop, NULL, 0, may_rest, error))
        return false;
    if (!goal_is_active(stop->goal))
        return true;
    g_autofree char *name = text_summary(task, 100);
    if (*may_rest)
        g_string_append_printf(stop->news,
                               "The agent waits for a background task (%s), and goes on when that "
                               "reports or you send a message.\n",
                               name);
    else
        g_string_append_printf(stop->news,
                               "A background task still runs (%s). If it will end and you can only "
                               "wait for it, end your turn with no tool call.\n",
                               name);
    return true;
}
