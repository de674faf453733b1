#include "internal.h"

#include "goalctl/base/progress.h"
#include "goalctl/judge.h"
#include "goalctl/ledger/criteria.h"

static bool show_progress(G_GNUC_UNUSED void *data)
{
    progress_report("Asking the judge", 0);
    return false;
}

static Verdict *ask_rules(const ClaimRecord *record, GError **error)
{
    const Iteration *iteration = record->iteration;
    GoalSpec spec = record->goal->spec;
    spec.base_tree = iteration->base;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    const Evidence evidence = { .tree = iteration->tree,
                                .runs = iteration->runs,
                                .findings = iteration->findings,
                                .disputed = none,
                                .breaches = none,
                                .moved = none };
    Verdict *verdict = verdict_by_rules(
        &(Grounds){ &spec, iteration->claim->kind, &evidence, none, .amend = "goalctl amend" });
    if (!verdict)
        failure(error, "the checks judge needs the result of a check that was named with --check");
    return verdict;
}

Verdict *claim_rejudge(Workspace *workspace, Goal *goal, int n, const JudgeOptions *options,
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

    g_autoptr(Criteria) criteria = ledger_criteria(workspace->ledger, goal->id, n);
    record->criteria = criteria;
    Hearing hearing = { .workspace = workspace,
                        .record = record,
                        .options = chosen,
                        .deadline = G_MAXINT64,
                        .watch = &(Watch){ .is_cancelled = show_progress } };
    g_autoptr(Verdict) verdict = NULL;
    if (!judge_is_model(chosen.judge))
        verdict = ask_rules(record, error);
    else if (hearing_hold(&hearing, &verdict, error) && !verdict)
        failure(error, "%s", hearing.failure);
    progress_report(NULL, 0);
    g_free(hearing.failure);
    if (verdict)
        verdict->iteration = n;
    return g_steal_pointer(&verdict);
}
