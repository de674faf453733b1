/* The order of an examination: the checks until the tree settles, the diff, then experiments. */
#include "experiment.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <sys/resource.h>

#define MAX_OF_A_KIND 50

static bool take_snapshot(Snapshot *snapshot, const GoalSpec *spec, Store *store,
                          bool takes_inventory, GError **error)
{
    g_autofree char *prefix = goal_prefix(spec);
    const SnapshotOptions options = { spec->base_head, spec->settings.exclude, prefix,
                                      takes_inventory };
    return snapshot_take(snapshot, store, &options, error);
}

bool examine_again(Evidence *evidence, const Subject *subject, const Examiner *examiner,
                   GError **error)
{
    g_auto(Snapshot) now = { 0 };
    g_autoptr(GPtrArray) changes =
        take_snapshot(&now, subject->spec, examiner->store, false, error)
            ? diff_trees(examiner->store, &evidence->tree, &now.tree, DIFF_PATHS, error)
            : NULL;
    evidence->left = now.tree;
    if (changes && !evidence->moved->len)
        g_ptr_array_extend_and_steal(evidence->moved, changes_paths(changes));
    return changes;
}

/* Gives false if one did not run to its end. */
static bool run_checks(Evidence *evidence, const GoalSpec *spec, const Examiner *examiner)
{
    bool all_ended = true;
    guint count = spec->detected_check ? 1 : spec->settings.checks->len;
    for (guint i = 0; i < count; i++) {
        if (examiner_is_cancelled(examiner))
            return false;
        const char *command =
            spec->detected_check ? spec->detected_check : spec->settings.checks->pdata[i];
        examiner_announce(examiner, "running `%s`", command);
        Run *run =
            run_in_work_tree(spec, examiner, command,
                             spec->detected_check ? RUN_DETECTED : RUN_GATE, &evidence->tree);
        g_ptr_array_add(evidence->runs, run);
        all_ended &= run->exit != UNKNOWN;
    }
    return all_ended;
}

/* A check may rewrite files once, as a formatter does. Then the new tree is the one to test. */
static bool check_until_settled(Evidence *evidence, Snapshot *snapshot, const Subject *subject,
                                const Examiner *examiner, GError **error)
{
    enum { ROUNDS = 2 };
    for (int round = 0; round < ROUNDS; round++) {
        g_ptr_array_set_size(evidence->runs, 0);
        g_ptr_array_set_size(evidence->moved, 0);
        if (!take_snapshot(snapshot, subject->spec, examiner->store, true, error))
            return false;
        evidence->tree = evidence->left = snapshot->tree;
        if (subject->claim != CLAIM_DONE)
            break;
        bool all_ended = run_checks(evidence, subject->spec, examiner);
        if (evidence->runs->len && !examine_again(evidence, subject, examiner, error))
            return false;
        if (!all_ended || !evidence->moved->len)
            break;
    }
    guint first_runs = evidence->runs->len;
    if (!evidence->moved->len)
        repeat_doubtful_gates(evidence, subject, examiner);
    if (evidence->runs->len > first_runs && !examine_again(evidence, subject, examiner, error))
        return false;
    EACH (const Skip, skip, snapshot->skipped)
        skips_add(evidence->skipped, skip->path, skip->why);
    return true;
}

/* A scratch is made from the work tree as it is, so its results hold only if that stood still. */
static bool experiment(Evidence *evidence, const Subject *subject, const Examiner *examiner,
                       double load, GError **error)
{
    g_autoptr(GPtrArray) runs = runs_new(), findings = findings_new(), fixed = strings_new(),
                         changed = strings_new();
    Results results = { runs, findings, fixed, changed, evidence->disputed, false };
    experiments_run(&results, subject, examiner, evidence, load);
    if (runs->len && !examine_again(evidence, subject, examiner, error))
        return false;
    EACH (Run, run, runs)
        if (evidence->moved->len && !run->is_inconclusive)
            run_set_inconclusive(run, "the work tree changed meanwhile");
    if (!runs->len || !evidence->moved->len) {
        g_ptr_array_extend_and_steal(evidence->findings, g_steal_pointer(&findings));
        g_ptr_array_extend_and_steal(evidence->fixed, g_steal_pointer(&fixed));
        g_ptr_array_extend_and_steal(evidence->changed, g_steal_pointer(&changed));
        evidence->has_proof = results.has_proof;
    }
    g_ptr_array_extend_and_steal(evidence->runs, g_steal_pointer(&runs));
    return true;
}

static int strong_first(const void *a, const void *b)
{
    return (*(Finding *const *)b)->is_strong - (*(Finding *const *)a)->is_strong;
}

/* Keeps only the first of a great many. */
static GPtrArray *tidied(const GPtrArray *findings, const GPtrArray *skipped)
{
    GPtrArray *kept = findings_new();
    guint counts[N_FINDING_KINDS] = { 0 };
    EACH (const Finding, finding, findings) {
        if ((finding->path && finding->kind != FINDING_DEPENDENCY_EDITED &&
             skips_find(skipped, finding->path)) ||
            ++counts[finding->kind] > MAX_OF_A_KIND)
            continue;
        findings_add(kept, finding->kind, finding->path, finding->line, "%s", finding->detail)
            ->is_strong = finding->is_strong;
    }
    for (FindingKind kind = 0; kind < N_FINDING_KINDS; kind++)
        if (counts[kind] > MAX_OF_A_KIND)
            findings_add(kept, kind, NULL, 0, "and %u more of this kind",
                         counts[kind] - MAX_OF_A_KIND);
    g_ptr_array_sort(kept, strong_first);
    return kept;
}

static Millis children_time(void)
{
    struct rusage usage = { 0 };
    getrusage(RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
}

Evidence *examine(const Subject *subject, const Examiner *examiner, GError **error)
{
    const GoalSpec *spec = subject->spec;
    g_autoptr(Evidence) evidence = evidence_new();
    g_auto(Snapshot) inventory = { 0 };
    scratch_sweep();
    Millis began = clock_steady(), worked = children_time();
    if (!check_until_settled(evidence, &inventory, subject, examiner, error))
        return NULL;
    double load = (double)(children_time() - worked) / (double)MAX(clock_steady() - began, 1);
    examiner_announce(examiner, "comparing with the baseline");
    GPtrArray *changes =
        diff_trees(examiner->store, &spec->base_tree, &evidence->tree, DIFF_PATCHES, error);
    if (!changes)
        return NULL;
    g_ptr_array_extend_and_steal(evidence->changes, changes);
    findings_from_change(evidence, subject, examiner->store);
    findings_from_runs(evidence, subject);
    findings_from_dependencies(evidence, subject, examiner->store, &inventory);
    if (!findings_from_ignore_rules(evidence->findings, subject, examiner->store, &inventory,
                                    error) ||
        !find_breaches(evidence, subject, error) ||
        !experiment(evidence, subject, examiner, load, error))
        return NULL;
    findings_weigh(evidence, subject);
    g_autoptr(GPtrArray) raw = evidence->findings;
    evidence->findings = tidied(raw, evidence->skipped);
    return g_steal_pointer(&evidence);
}
