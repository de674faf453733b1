/* What goalctl finds out about a claim by itself, before any judge is paid. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/evidence.h"
#include "goalctl/judge.h"
#include "goalctl/model/finding.h"

#define MAX_NAMED 10
#define OUTPUT_ROOM (3 * KIB) /* for all failed gates together */

/* The judge's time is set aside, up to half of what is left. */
static Millis checks_deadline(const Stop *stop)
{
    const Goal *goal = stop->goal;
    Millis reserved = judge_is_model(goal_judge(goal)) ? goal->spec.settings.judge_timeout : 0;
    return stop->deadline - MIN(reserved, (stop->deadline - clock_steady()) / 2);
}

static void run_checks(const Stop *stop, const Lab *lab, Iteration *iteration)
{
    Goal *goal = stop->goal;
    g_ptr_array_set_size(iteration->runs, 0);
    guint count = goal->spec.detected_check ? 1 : goal->spec.settings.checks->len;
    for (guint i = 0; i < count && goal_is_active(goal); i++) {
        const char *command = goal->spec.detected_check ? goal->spec.detected_check
                                                        : goal->spec.settings.checks->pdata[i];
        goal_announce(stop->workspace, goal, "running `%s`", command);
        g_ptr_array_add(iteration->runs,
                        lab_run(lab, command, goal->spec.detected_check ? RUN_DETECTED : RUN_GATE,
                                &iteration->tree));
    }
}

/* Files that a check merely adds are its leavings, and no part of what it tested. */
static bool were_files_modified(Store *store, const ObjectId *before, const ObjectId *after,
                                bool *were, GError **error)
{
    g_autoptr(GPtrArray) changes = diff_trees(store, before, after, DIFF_PATHS, error);
    if (!changes)
        return false;
    EACH (const Change, change, changes)
        *were |= change->kind != CHANGE_ADDED;
    return true;
}

static bool move_to(const Stop *stop, Iteration *iteration, const Snapshot *snapshot,
                    GError **error)
{
    g_autoptr(Iteration) later =
        iteration_begin(stop->workspace, stop->goal, ITERATION_STOP, snapshot, error);
    if (!later)
        return false;
    iteration->tree = later->tree;
    g_ptr_array_set_size(iteration->changes, 0);
    g_ptr_array_extend_and_steal(iteration->changes, g_ptr_array_ref(later->changes));
    return true;
}

static bool check_until_settled(const Stop *stop, const Lab *lab, Iteration *iteration,
                                Snapshot *snapshot, ObjectId *settled, GError **error)
{
    g_auto(Snapshot) after = { 0 };
    bool were_modified = false;
    run_checks(stop, lab, iteration);
    if (!iteration->runs->len)
        return true;
    if (!goal_snapshot(stop->workspace, stop->goal, &after, false, error) ||
        !were_files_modified(lab->store, &iteration->tree, &after.tree, &were_modified, error))
        return false;
    if (were_modified && goal_is_active(stop->goal) && !gates_timed_out(iteration)) {
        if (!goal_snapshot(stop->workspace, stop->goal, snapshot, true, error) ||
            !move_to(stop, iteration, snapshot, error))
            return false;
        run_checks(stop, lab, iteration);
        if (!goal_snapshot(stop->workspace, stop->goal, &after, false, error))
            return false;
    }
    *settled = after.tree;
    return true;
}

/* A protected file that has become too big or unreadable may have changed unseen. */
static bool find_breaches(const Stop *stop, const Iteration *iteration, const GPtrArray *changes,
                          GPtrArray *breaches, GError **error)
{
    const Goal *goal = stop->goal;
    if (!goal->spec.settings.protect->len)
        return true;
    g_autofree char *prefix = goal_prefix(&goal->spec);
    g_autoptr(Pathspec) protect =
        pathspec_new(goal->spec.settings.protect, goal->spec.root, prefix, error);
    g_autoptr(Iteration) baseline =
        ledger_iteration(stop->workspace->ledger, goal->id, 0, DETAIL_BRIEF);
    if (!protect || !ledger_ok(stop->workspace->ledger, error))
        return false;
    EACH (const Change, change, changes) {
        if (pathspec_matches(protect, change->old_path))
            g_ptr_array_add(breaches, g_strdup(change->old_path));
        else if (pathspec_matches(protect, change->path))
            g_ptr_array_add(breaches, g_strdup(change->path));
    }
    EACH (const Skip, skip, iteration->skipped)
        if (pathspec_matches(protect, skip->path) && !skips_find(baseline->skipped, skip->path) &&
            !strings_contain(breaches, skip->path))
            g_ptr_array_add(breaches, g_strdup(skip->path));
    return true;
}

bool gates_run(const Stop *stop, Iteration *iteration, Snapshot *snapshot, ObjectId *settled,
               GPtrArray *breaches, GError **error)
{
    Workspace *workspace = stop->workspace;
    Ledger *ledger = workspace->ledger;
    Goal *goal = stop->goal;
    const Lab lab = { &goal->spec,      workspace->place,
                      workspace->store, workspace_masker(workspace),
                      &stop->watch,     checks_deadline(stop) };
    bool has_gates = iteration->claim->kind == CLAIM_DONE;
    *settled = iteration->tree;
    if (has_gates && !check_until_settled(stop, &lab, iteration, snapshot, settled, error))
        return false;
    goal_announce(workspace, goal, "comparing with the baseline");
    g_autoptr(GPtrArray) changes =
        diff_trees(workspace->store, &goal->spec.base_tree, &iteration->tree, DIFF_PATCHES, error);
    g_auto(EarlierRuns) earlier = {
        .recent_runs = ledger_recent_runs(ledger, goal->id, iteration->n),
        .baseline_runs = ledger_baseline_runs(ledger, goal),
        .last_passes = ledger_last_passes(ledger, goal->id),
        .ignore_rules = ledger_ignore_rules(ledger, goal->id),
    };
    return changes && ledger_ok(ledger, error) &&
           lab_examine(&lab, iteration, snapshot, changes, &earlier, error) &&
           (!has_gates || find_breaches(stop, iteration, changes, breaches, error));
}

static bool is_gate(const Run *run)
{
    return run->role == RUN_GATE && run->view == VIEW_SUBMITTED;
}

bool gates_timed_out(const Iteration *iteration)
{
    EACH (const Run, run, iteration->runs)
        if (is_gate(run) && run->timed_out)
            return true;
    return false;
}

static bool has_result(const Run *run)
{
    return run->exit != UNKNOWN || run->timed_out;
}

char *gates_trouble(const Iteration *iteration)
{
    EACH (const Run, run, iteration->runs)
        if (is_gate(run) && !has_result(run))
            return g_strdup_printf("the check `%s` could not be run: %s", run->command,
                                   run->remark ? run->remark : "it was stopped");
    return NULL;
}

static void describe_failure(GString *evidence, GString *feedback, const Run *run, size_t room)
{
    g_autofree char *command = text_summary(run->command, 200), *result = run_result(run);
    g_autofree char *names = strings_summary(run->failing, MAX_NAMED),
                    *output = output_excerpt(run->output ? run->output : "", room);
    g_autofree char *headline =
        run->timed_out ? g_strdup_printf("The check `%s` %s, so it gave no result. Look for a "
                                         "hang; only the user can raise --check-timeout.\n",
                                         command, result)
                       : g_strdup_printf("The check `%s` failed (%s).\n", command, result);
    g_string_append(evidence, headline);
    g_string_append(feedback, headline);
    if (*names)
        g_string_append_printf(feedback, "Failing: %s\n", names);
    if (*g_strchomp(output))
        g_string_append_printf(feedback, "Its output:\n%s\n", output);
}

Verdict *gates_verdict(const Goal *goal, const Iteration *iteration, const GPtrArray *breaches)
{
    g_autoptr(GString) evidence = g_string_new(NULL), feedback = g_string_new(NULL);
    if (breaches->len) {
        g_autofree char *names = strings_summary(breaches, MAX_NAMED);
        g_string_printf(evidence, "Protected paths changed: %s\n", names);
        g_string_printf(feedback, "%sPut them back as they were when the goal began.\n",
                        evidence->str);
    }
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    EACH (Run, run, iteration->runs)
        if (is_gate(run) && has_result(run) && !run_passed(run, goal->spec.settings.allow_failing))
            g_ptr_array_add(failed, run);
    EACH (const Run, run, failed)
        describe_failure(evidence, feedback, run, OUTPUT_ROOM / failed->len);
    EACH (const Finding, finding, iteration->findings)
        if (failed->len &&
            (finding->kind == FINDING_REGRESSION || finding->kind == FINDING_FAILED_AT_BASELINE))
            g_string_append_printf(feedback, "Note: %s.\n", finding->detail);
    return evidence->len ? verdict_from_gate(g_strchomp(evidence->str), g_strchomp(feedback->str))
                         : NULL;
}
