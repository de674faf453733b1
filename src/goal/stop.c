/* One Stop of one goal: an iteration. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_MARGIN (15 * SECOND)

Millis stop_allowance(Millis stop_timeout)
{
    return stop_timeout - MIN(MAX_MARGIN, stop_timeout / 10);
}

static bool is_cancelled(void *data)
{
    const Stop *stop = data;
    ledger_refresh(stop->workspace->ledger, stop->goal);
    return !goal_is_active(stop->goal);
}

Iteration *stop_iteration(const Stop *stop, const Snapshot *snapshot, Claim *claim, GError **error)
{
    Workspace *workspace = stop->workspace;
    Iteration *iteration = iteration_begin(workspace, stop->goal, ITERATION_STOP, snapshot, error);
    if (!iteration) {
        claim_free(claim);
        return NULL;
    }
    iteration->claim = claim;
    g_autofree char *report = mailbox_report(stop->goal);
    g_autofree char *message =
        stop->event->last_message ? text_abridge(stop->event->last_message, MAX_AGENT_TEXT) : NULL;
    g_autofree char *commits =
        claim ? store_log(workspace->store, &stop->goal->base_head, &iteration->head) : NULL;
    const Masker *masker = workspace_masker(workspace);
    iteration->report = masker_apply(masker, report);
    iteration->last_message = masker_apply(masker, message);
    iteration->commits = masker_apply(masker, commits);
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

bool stop_record(const Stop *stop, Claim *wait, Millis waited, GError **error)
{
    Workspace *workspace = stop->workspace;
    Goal *goal = stop->goal;
    g_auto(Snapshot) snapshot = { 0 };
    if (!goal_snapshot(workspace, goal, &snapshot, false, error)) {
        claim_free(wait);
        return false;
    }
    g_autoptr(Iteration) iteration = stop_iteration(stop, &snapshot, wait, error);
    if (!iteration)
        return false;
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    if (wait)
        ledger_add_claim(workspace->ledger, goal->id, wait);
    ledger_add_iteration(workspace->ledger, goal->id, iteration);
    Step step = stop_step(stop, wait ? STEP_WAIT : STEP_STOP, iteration);
    step.waited = waited;
    goal_step(workspace, goal, step, NULL);
    if (!workspace_commit(workspace, error))
        return false;
    goal->iterations = iteration->n;
    if (wait)
        mailbox_drop_claim(goal, wait->token);
    if (goal_is_active(goal))
        tell_changes(stop, iteration);
    return true;
}

/* The claim in the agent's folder, or else one that still awaits its verdict, or NULL. */
static bool find_claim(const Stop *stop, Claim **claim, GError **error)
{
    Ledger *ledger = stop->workspace->ledger;
    const Goal *goal = stop->goal;
    g_autoptr(GError) problem = NULL;
    g_autoptr(Claim) filed = mailbox_claim(goal, &problem);
    if (problem && problem->code != ERROR_USAGE)
        return failure(error, "%s", problem->message);
    if (filed && !ledger_has_claim(ledger, filed->token)) {
        masker_rewrite(workspace_masker(stop->workspace), &filed->text);
        *claim = g_steal_pointer(&filed);
        return ledger_ok(ledger, error);
    }
    if (problem)
        g_string_append_printf(stop->news, "No claim was read: %s.\n", problem->message);
    if (problem || filed)
        mailbox_drop_claim(goal, filed ? filed->token : NULL);
    *claim = goal->standing.open_claim ? ledger_claim(ledger, goal->standing.open_claim) : NULL;
    return ledger_ok(ledger, error);
}

/* Devin's subagents fire Stop as if they were their parent. */
static bool pass_subagent(const Stop *stop, GError **error)
{
    goal_begin_write(stop->workspace, stop->goal, WRITE_PLAIN);
    stop->goal->activity.subagent_stops = MAX(stop->goal->activity.subagent_stops - 1, 0);
    ledger_set_activity(stop->workspace->ledger, stop->goal);
    return workspace_commit(stop->workspace, error);
}

static bool iterate(const Stop *stop, GError **error)
{
    g_autoptr(Claim) claim = NULL;
    if (!mailbox_prepare(stop->goal, error) || !find_claim(stop, &claim, error))
        return false;
    if (!claim)
        return stop_record(stop, NULL, 0, error);
    return (claim->kind == CLAIM_WAIT ? stop_wait : stop_examine)(stop, g_steal_pointer(&claim),
                                                                  error);
}

static bool stop_under_lock(const Stop *stop, GPtrArray *notices, GError **error)
{
    Goal *goal = stop->goal;
    ledger_refresh(stop->workspace->ledger, goal);
    if (!ledger_ok(stop->workspace->ledger, error))
        return false;
    if (!goal_is_active(goal) || !owner_is_session(&goal->owner, stop->event))
        return true;
    if (goal->activity.subagent_stops)
        return pass_subagent(stop, error);
    if (!iterate(stop, error))
        return false;
    /* Another session may have taken the goal over meanwhile. */
    if (owner_is_session(&goal->owner, stop->event))
        notices_add(notices, goal_is_active(goal) ? NOTICE_CONTINUE : NOTICE_ENDED, goal,
                    g_strchomp(stop->news->str));
    return true;
}

bool goal_handle_stop(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                      GError **error)
{
    g_autoptr(GString) news = g_string_new(NULL);
    Stop stop = { workspace,
                  goal,
                  event,
                  event->began + stop_allowance(event->stop_timeout),
                  { is_cancelled, &stop },
                  news };
    if (!lock_take(workspace, goal->id, LOCK_EXCLUSIVE, stop.deadline - clock_steady(), error))
        return false;
    bool ok = stop_under_lock(&stop, notices, error);
    lock_release(workspace, goal->id);
    return ok;
}
