#include "internal.h"

#include "goalctl/base/progress.h"
#include "goalctl/judge.h"

static bool show_progress(G_GNUC_UNUSED void *data)
{
    progress_report("Asking the judge", 0);
    return false;
}

Verdict *goal_rejudge(Workspace *workspace, Goal *goal, int n, const JudgeOptions *options,
                      bool *is_outdated, GError **error)
{
    /* The goal's model means nothing to another judge. */
    const JudgeOptions chosen = {
        .judge = options->judge ? options->judge : goal_judge(goal),
        .model =
            options->model || options->judge ? options->model : goal->spec.settings.judge_model,
        .timeout = options->timeout ? options->timeout : goal->spec.settings.judge_timeout,
    };
    if (!goal_is_here(workspace, goal, error))
        return NULL;
    g_auto(Snapshot) now = { 0 };
    g_autoptr(ClaimRecord) record =
        judge_validate(chosen.judge, error) && goal_has_snapshots(goal, error)
            ? claim_record_load(workspace, goal, n, NULL, error)
            : NULL;
    if (!record || !goal_snapshot(workspace, goal, &now, false, error))
        return NULL;
    *is_outdated = record->is_outdated = !object_id_equal(&now.tree, &record->iteration->tree);

    g_autoptr(JudgeCall) call = NULL;
    const Watch ticker = { .is_cancelled = show_progress };
    g_autoptr(Verdict) verdict = judge_claim(workspace, record, &chosen, &ticker, &call);
    progress_report(NULL, 0);
    if (call) {
        call->is_second_opinion = true;
        ledger_begin(workspace->ledger);
        ledger_add_judge_call(workspace->ledger, goal->id, call);
        if (!ledger_commit(workspace->ledger, error))
            return NULL;
        if (!verdict)
            failure(error, "%s", call->error);
    }
    if (verdict)
        verdict->iteration = n;
    return g_steal_pointer(&verdict);
}
