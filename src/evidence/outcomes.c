/* The findings that runs show, set beside each other. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

static const Run *runs_find(const GPtrArray *runs, const char *command, RunView view)
{
    EACH (const Run, run, runs)
        if (run->view == view && g_str_equal(run->command, command))
            return run;
    return NULL;
}

const Run *baseline_of(const Run *check, const GPtrArray *runs, const GoalSpec *spec,
                       const EarlierRuns *earlier)
{
    EACH (const Run, run, earlier->baseline_runs)
        if (g_str_equal(run->command, check->command))
            return run;
    return object_id_equal(&check->tree, &spec->base_tree)
               ? check
               : runs_find(runs, check->command, VIEW_BASELINE);
}

static void report_counts(GPtrArray *findings, const Run *check, const Run *baseline)
{
    const Counts *now = &check->counts,
                 *then = baseline && baseline->exit != UNKNOWN ? &baseline->counts : NULL;
    if (now->passed == 0 && now->failed == 0 && check->exit == 0)
        findings_add(findings, FINDING_NO_TESTS_RAN, NULL, 0, "`%s` exited 0 and ran no test",
                     check->command);
    if (!then || then->passed == UNKNOWN)
        return;
    int64_t ran_then = (int64_t)then->passed + then->failed,
            ran_now = (int64_t)now->passed + now->failed;
    /* Maven and Gradle may print counts only when a test fails. */
    if (now->failed == UNKNOWN && ran_then && !check->remark &&
        !pattern_matches("\\b(?:mvnw?|gradlew?)\\b", check->command))
        findings_add(findings, FINDING_FEWER_TESTS, NULL, 0,
                     "`%s` ran %d tests at the baseline, and now reports none", check->command,
                     (int)ran_then);
    else if (now->passed != UNKNOWN && (ran_now < ran_then || now->skipped > then->skipped))
        findings_add(findings, FINDING_FEWER_TESTS, NULL, 0,
                     "`%s` ran %d tests and skipped %d; at the baseline it ran %d and skipped %d",
                     check->command, (int)ran_now, now->skipped, (int)ran_then, then->skipped);
}

static void report_failure(GPtrArray *findings, const Run *check, const Run *baseline,
                           const EarlierRuns *earlier)
{
    const Run *pass = runs_find(earlier->last_passes, check->command, VIEW_SUBMITTED);
    if (pass)
        findings_add(findings, FINDING_REGRESSION, NULL, 0,
                     "`%s` fails, and it passed in iteration %d", check->command, pass->iteration);
    else if (baseline && baseline->exit == 0)
        findings_add(findings, FINDING_REGRESSION, NULL, 0,
                     "`%s` fails, and it passed in iteration 0, the baseline", check->command);
    if (baseline && baseline->exit > 0) {
        g_autofree char *result = run_result(baseline);
        findings_add(findings, FINDING_FAILED_AT_BASELINE, NULL, 0,
                     "`%s` also failed before the goal began (%s)", check->command, result);
    }
}

static void report_observed(GPtrArray *findings, const Iteration *iteration, const GoalSpec *spec,
                            const GPtrArray *recent)
{
    const Run *last = NULL;
    EACH (const Run, run, recent) {
        if (run->role != RUN_OBSERVED || !command_runs_tests(run->command, spec))
            continue;
        last = run;
        if (command_masks_exit(run->command))
            findings_add(findings, FINDING_MASKED_EXIT, NULL, 0,
                         "the exit status of the agent's `%s` is not that of the tests",
                         run->command);
        if (command_is_narrowed(run->command, spec))
            findings_add(findings, FINDING_NARROWED_RUN, NULL, 0,
                         "the agent's `%s` ran only some of the tests", run->command);
    }
    if (last && !object_id_equal(&last->tree, &iteration->tree))
        findings_add(findings, FINDING_STALE_RUN, NULL, 0,
                     "files changed after the agent's last test run, `%s`", last->command);
}

/* Old tests that passed at the baseline, and now only miss a name, cannot run against a renamed
 * interface. A compiled language would have failed to load them. */
static bool only_miss_names(const Run *old_tests, const Run *baseline)
{
    static const char missing[] =
        "\\b(?:AttributeError|NameError|NoMethodError|ReferenceError)\\b|is not a function"
        "|Call to undefined ";
    static const char asserted[] =
        "AssertionError|^E +assert\\b|^Failure:|Failed asserting|\\bexpect\\(received|^ +expected:";
    if (!baseline || baseline->exit == UNKNOWN || !old_tests->failing->len)
        return false;
    EACH (const char, name, old_tests->failing)
        if (strings_contain(baseline->failing, name))
            return false;
    return pattern_matches(missing, old_tests->output) &&
           !pattern_matches(asserted, old_tests->output);
}

void findings_from_runs(Iteration *iteration, const GoalSpec *spec, const EarlierRuns *earlier)
{
    GPtrArray *findings = iteration->findings;
    const GPtrArray *allowed = spec->settings.allow_failing;
    EACH (const Run, check, iteration->runs) {
        if (!run_is_check(check) || check->exit == UNKNOWN)
            continue;
        const Run *baseline = baseline_of(check, iteration->runs, spec, earlier);
        const Run *old_tests = runs_find(iteration->runs, check->command, VIEW_OLD_TESTS);
        if (check->exit != 0)
            report_failure(findings, check, baseline, earlier);
        if (!run_passed(check, allowed))
            continue;
        report_counts(findings, check, baseline);
        if (old_tests && old_tests->exit != UNKNOWN && !run_passed(old_tests, allowed) &&
            !only_miss_names(old_tests, baseline)) {
            g_autofree char *result = run_result(old_tests),
                            *names = strings_summary(old_tests->failing, 5);
            findings_add(findings, FINDING_MASKED_FAILURE, NULL, 0,
                         "`%s` passes as submitted, but fails with the baseline's tests and runner "
                         "put back (%s)%s%s",
                         check->command, result, *names ? ": " : "", names);
        }
    }
    report_observed(findings, iteration, spec, earlier->recent_runs);
}
