/* One Stop of one goal: an iteration. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/ledger/criteria.h"
#include "goalctl/model/owner.h"
#include "work_trees.h"

static bool is_cancelled(void *data)
{
    const Stop *stop = data;
    ledger_refresh(stop->workspace->ledger, stop->goal);
    return !goal_is_active(stop->goal);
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

static bool has_pending_claim(const Stop *stop)
{
    g_autoptr(Claim) filed = mailbox_claim(stop->goal, NULL);
    return stop->goal->standing.open_claim ||
           (filed && filed->kind != CLAIM_PROGRESS &&
            !ledger_has_claim(stop->workspace->ledger, filed->token));
}

static bool record_reported(const Stop *stop, GError **error)
{
    Goal *goal = stop->goal;
    g_autoptr(GPtrArray) ids = mailbox_reported(goal);
    if (!ids->len)
        return true;
    goal_begin_write(stop->workspace, goal, WRITE_PLAIN);
    EACH (const char, id, ids)
        ledger_report_criterion(stop->workspace->ledger, goal->id, id, goal->iterations + 1);
    if (!workspace_commit(stop->workspace, error))
        return false;
    mailbox_drop_reported(goal);
    return true;
}

/* Devin's subagents fire Stop as if they were their parent, so each is owed one that passes. */
static bool count_subagent_stop(const Stop *stop, GError **error)
{
    Activity *activity = &stop->goal->activity;
    goal_begin_write(stop->workspace, stop->goal, WRITE_PLAIN);
    activity->subagent_stops = MAX(activity->subagent_stops - 1, 0);
    if (!activity->subagent_stops)
        activity->subagents = 0; /* no event tells of the end of one in the background */
    ledger_set_activity(stop->workspace->ledger, stop->goal);
    return workspace_commit(stop->workspace, error);
}

static void warn_if_slow(const Stop *stop, const Event *event, GPtrArray *notices)
{
    Millis taken = clock_steady() - event->began, allowed = stop_allowance(event->stop_timeout);
    const Goal *goal = stop->goal;
    if (taken < allowed / 4 * 3 || goal->spec.settings.wait_for || owner_is_run(&goal->owner) ||
        !state_is_live(goal->standing.state))
        return;
    g_autofree char *time = duration_text(taken), *limit = duration_text(allowed);
    g_autofree char *text =
        g_strdup_printf("the claim took %s of the %s that the Stop hook has for checks and judges; "
                        "`goalctl install --stop-timeout` gives it more",
                        time, limit);
    notices_add(notices, NOTICE_WARNING, NULL, text);
}

static bool iterate(const Stop *stop, const Event *event, bool *may_rest, GPtrArray *notices,
                    GError **error)
{
    g_autoptr(Claim) claim = NULL;
    if (!mailbox_prepare(stop->goal, error) || !record_reported(stop, error) ||
        !find_claim(stop, &claim, error))
        return false;
    if (!claim && event->background_task)
        return stop_record_beside_task(stop, event->background_task, may_rest, error);
    if (!claim || claim->kind == CLAIM_PROGRESS)
        return stop_record(stop, g_steal_pointer(&claim), 0, error);
    if (claim->kind == CLAIM_WAIT)
        return stop_wait(stop, g_steal_pointer(&claim), error);
    if (!stop_examine(stop, g_steal_pointer(&claim), error))
        return false;
    warn_if_slow(stop, event, notices);
    return true;
}

static bool stop_under_lock(const Stop *stop, const Event *event, GPtrArray *notices,
                            GError **error)
{
    Ledger *ledger = stop->workspace->ledger;
    Goal *goal = stop->goal;
    ledger_refresh_settings(ledger, goal);
    if (!ledger_ok(ledger, error))
        return false;
    if (!goal_is_active(goal) || !owner_is_session(&goal->owner, event))
        return true;
    if (goal->activity.subagent_stops) {
        if (!count_subagent_stop(stop, error))
            return false;
        if (!has_pending_claim(stop))
            return true;
    }
    g_autofree char *remark = work_trees_remark(stop->workspace, goal, event);
    if (remark)
        g_string_append_printf(stop->news, "Note that %s.\n", remark);
    bool may_rest = false;
    if (!iterate(stop, event, &may_rest, notices, error))
        return false;
    ledger_refresh_settings(ledger, goal);
    /* Another session may have taken the goal over meanwhile. */
    if (owner_is_session(&goal->owner, event))
        notices_add(notices,
                    !goal_is_active(goal) ? NOTICE_ENDED
                    : may_rest            ? NOTICE_STATUS
                                          : NOTICE_CONTINUE,
                    goal, g_strchomp(stop->news->str));
    return true;
}

bool goal_handle_stop(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                      GError **error)
{
    g_autoptr(GString) news = g_string_new(NULL);
    Stop stop = { workspace,
                  goal,
                  event->last_message,
                  event->began + stop_allowance(event->stop_timeout),
                  { is_cancelled, &stop },
                  news };
    if (!lock_take(workspace, goal->id, LOCK_EXCLUSIVE, stop.deadline - clock_steady(), error))
        return false;
    bool ok = stop_under_lock(&stop, event, notices, error);
    lock_release(workspace, goal->id);
    return ok;
}
