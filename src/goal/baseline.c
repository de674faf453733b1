/* The checks on the baseline, run while the work tree still is that tree, and so with no scratch.
 */
#include "goalctl/goal/start.h"

#include "goalctl/evidence.h"

static bool record(Workspace *workspace, Goal *goal, const Run *run, GError **error)
{
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    ledger_add_run(workspace->ledger, goal->id, 0, run);
    return workspace_commit(workspace, error);
}

bool goal_check_baseline(Workspace *workspace, Goal *goal, const Watch *watch, GError **error)
{
    if (goal->iterations)
        return true;
    /* `watch` may take up an amendment, which replaces the settings. */
    g_autoptr(Goal) fixed = ledger_goal(workspace->ledger, goal->id);
    g_autoptr(GPtrArray) known = ledger_baseline_runs(workspace->ledger, goal);
    if (!ledger_ok(workspace->ledger, error))
        return false;
    const GoalSpec *spec = &fixed->spec;
    const Examiner examiner = { .place = workspace->place,
                                .store = workspace->store,
                                .watch = watch,
                                .deadline = clock_steady() + REVIEW_TIME };
    guint count = spec->detected_check ? 1 : spec->settings.checks->len;
    for (guint i = 0; i < count && !watch->is_cancelled(watch->data); i++) {
        const char *command =
            spec->detected_check ? spec->detected_check : spec->settings.checks->pdata[i];
        if (runs_find(known, command, VIEW_BASELINE))
            continue;
        g_auto(Snapshot) now = { 0 };
        if (!goal_snapshot(workspace, goal, &now, false, error))
            return false;
        lock_release(workspace, LOCK_STORE);
        if (!object_id_equal(&now.tree, &spec->base_tree))
            break;
        g_autofree char *doing = g_strdup_printf("running `%s` at the baseline", command);
        workspace->on_announce(doing, workspace->announce_data);
        g_autoptr(Run) run = run_in_work_tree(
            spec, &examiner, command, spec->detected_check ? RUN_DETECTED : RUN_GATE, &now.tree);
        if (run->exit != UNKNOWN && !run->is_inconclusive && !record(workspace, goal, run, error))
            return false;
    }
    return true;
}
