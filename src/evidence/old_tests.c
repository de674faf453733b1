/* The baseline's tests, and its way of running them, on the new code. */
#include "experiment.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

/* A new test file leaves the old ones as they were. A new conftest.py does not. */
static bool were_tests_edited(const Trials *trials)
{
    EACH (const SortedChange, sorted, trials->changes)
        if (sorted->parts & PART_TESTS &&
            (sorted->change->kind != CHANGE_ADDED ||
             config_kind_of(sorted->change->path, trials->subject->spec) == CONFIG_RUNNER))
            return true;
    return false;
}

/* It changes what is shared, as `calc.half = ...` does, and so perhaps what the old tests see. */
static bool may_a_new_test_patch(const Trials *trials)
{
    static const char patching[] =
        "^\\+(?:[ \\t]*+(?!self\\b|this\\b)[\\w$]++(?:\\(.*\\))?(?:\\.[\\w$]++|\\[.*\\])++ *=[^=]"
        "|[ \\t]*+setattr\\(|func (?:init|TestMain)\\(|.*\\bpatch\\b.*\\.start\\(\\))";
    EACH (const SortedChange, sorted, trials->changes)
        if (sorted->parts & PART_TESTS && sorted->change->patch &&
            pattern_matches(patching, sorted->change->patch))
            return true;
    return false;
}

static bool is_wanted(Series *series)
{
    Trials *trials = series->trials;
    if (!series_passes(series, series->check))
        return false;
    if (were_tests_edited(trials) || (trials->present & PART_BUILD && trials_have_scratch(trials)))
        return true;
    /* Such a patch pays if an old test failed at the baseline, or would fail on the new code. */
    const Run *baseline = trials->present & PART_TESTS ? baseline_result(series) : NULL;
    return baseline && (run_failed(baseline) ||
                        (trials->present & PART_SOURCE && may_a_new_test_patch(trials)));
}

static void plan(Series *series, GArray *plans)
{
    if (series_passes(series, series->check) &&
        (were_tests_edited(series->trials) || series->trials->present & PART_BUILD))
        plans_add(plans, PART_TESTS | PART_BUILD, 0, false);
}

/* The new code may need what was changed in a build file, such as a library to link. */
static Run *perform(Series *series)
{
    Run *refused = earlier_refusal(series, VIEW_OLD_TESTS);
    if (refused)
        return refused;
    const Run *all = variant_run(series, (Variant){ PART_TESTS | PART_BUILD, 0 });
    if (all->exit == UNKNOWN || series_passes(series, all))
        return controlled_run(series, VIEW_OLD_TESTS, PART_TESTS | PART_BUILD);
    baseline_result(series); /* what it prints tells an old failure from a changed interface */
    Run *run = controlled_run(series, VIEW_OLD_TESTS, PART_TESTS);
    g_autofree char *did_not_load = loading_failure(all, series), *line = failure_line(all);
    g_autofree char *doubt = g_strdup_printf(
        "they pass with the new build files and fail with the old ones, and goalctl cannot tell whether that edit mends the code or silences a test: %s",
        line);
    if (series_passes(series, run) && !did_not_load)
        run_set_inconclusive(run, doubt);
    return run;
}

/* Old tests that passed at the baseline, and now only miss a name, cannot run against a renamed
 * interface. A compiled language would have failed to load them. */
static bool met_a_new_interface(const Run *old_tests, const Run *baseline)
{
    if (!baseline)
        return only_misses_names(old_tests);
    EACH (const char, name, old_tests->failing)
        if (strings_contain(baseline->failing, name))
            return false;
    return only_misses_names(old_tests);
}

static void report(Series *series, Results *results)
{
    const Run *run = series_result(series, VIEW_OLD_TESTS);
    if (!run || series_passes(series, run) || met_a_new_interface(run, baseline_result(series)))
        return;
    g_autofree char *result = run_result(run), *names = strings_summary(run->failing, 5);
    findings_add(
        results->findings, FINDING_MASKED_FAILURE, NULL, 0,
        "`%s` passes as submitted, but fails with the baseline's tests and runner put back (%s)%s%s",
        run->command, result, *names ? ": " : "", names);
}

const Experiment old_tests_experiment = { VIEW_OLD_TESTS, is_wanted, plan, perform, report };
