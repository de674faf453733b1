/* The baseline: the check on the tree as it was before the agent began. */
#include "experiment.h"

#include "goalctl/model/finding.h"

static const Run *known_result(const Series *series)
{
    const Subject *subject = series->lab->subject;
    const Run *earlier =
        runs_find(subject->earlier->baseline, series->check->command, VIEW_BASELINE);
    if (earlier)
        return earlier;
    return object_id_equal(&series->check->tree, &subject->spec->base_tree) ? series->check : NULL;
}

static bool is_wanted(Series *series)
{
    return !known_result(series);
}

static Run *perform(Series *series)
{
    Run *run = controlled_run(series, VIEW_BASELINE, ALL_PARTS);
    run->tree = series->lab->subject->spec->base_tree;
    return run;
}

const Run *baseline_result(Series *series)
{
    if (!is_wanted(series))
        return known_result(series);
    if (!series->results[VIEW_BASELINE])
        series->results[VIEW_BASELINE] = perform(series);
    return series_result(series, VIEW_BASELINE);
}

static void report_counts(GPtrArray *findings, const Run *check, const Counts *then)
{
    const Counts *now = &check->counts;
    if (then->passed == UNKNOWN)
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

static void report(Series *series, GPtrArray *findings)
{
    const Run *check = series->check, *baseline = baseline_result(series);
    const Run *old_tests = series_result(series, VIEW_OLD_TESTS);
    if (series_passes(series, check) && (baseline || old_tests))
        report_counts(findings, check, baseline ? &baseline->counts : &old_tests->counts);
    if (!baseline || check->exit == 0)
        return;
    g_autofree char *result = run_result(baseline);
    if (baseline->exit > 0)
        findings_add(findings, FINDING_FAILED_AT_BASELINE, NULL, 0,
                     "`%s` also failed before the goal began (%s)", check->command, result);
    else if (!runs_find(series->lab->subject->earlier->last_passes, check->command, VIEW_SUBMITTED))
        findings_add(findings, FINDING_REGRESSION, NULL, 0,
                     "`%s` fails, and it passed in iteration 0, the baseline", check->command);
}

const Experiment baseline_experiment = { VIEW_BASELINE, is_wanted, perform, report };
