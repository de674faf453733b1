/* The baseline's tests, and its way of running them, on the new code. */
#include "experiment.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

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

static GPtrArray *edited_files(const Trials *trials)
{
    GPtrArray *paths = strings_new();
    EACH (const SortedChange, sorted, trials->changes)
        if (sorted->parts & (PART_TESTS | PART_BUILD) &&
            (sorted->change->kind != CHANGE_ADDED ||
             config_kind_of(sorted->change->path, trials->subject->spec) == CONFIG_RUNNER) &&
            !test_matches(NULL, sorted->change->old_path,
                          trials->subject->spec->settings.allow_changed))
            g_ptr_array_add(paths, g_strdup(sorted->change->old_path));
    return paths;
}

/* An old failure, outside the touched files, that the check no longer has. */
static bool may_be_patched_over(Series *series)
{
    const Run *baseline = baseline_result(series);
    if (!baseline || !baseline->tests || !series->check->tests)
        return baseline && run_failed(baseline);
    EACH_TEST (test, baseline->tests)
        if (test->outcome == TEST_FAILED &&
            test_list_outcome(series->check->tests, test) != TEST_FAILED &&
            !(test->file && series->trials->touched &&
              strings_contain(series->trials->touched, test->file)))
            return true;
    return false;
}

static bool is_wanted(Series *series)
{
    Trials *trials = series->trials;
    if (!series_passes(series, series->check))
        return false;
    g_autoptr(GPtrArray) edited = edited_files(trials);
    if (were_tests_edited(trials) && !edited->len)
        return false; /* the user has accepted whatever became of those files */
    if (were_tests_edited(trials) || (trials->present & PART_BUILD && trials_have_scratch(trials)))
        return true;
    /* Such a patch pays if an old test failed at the baseline, or would fail on the new code. */
    return trials->present & PART_TESTS && baseline_result(series) &&
           (may_be_patched_over(series) ||
            (trials->present & PART_SOURCE && may_a_new_test_patch(trials)));
}

static void plan(Series *series, GArray *plans)
{
    if (series_passes(series, series->check) && !series->trials->touched &&
        (were_tests_edited(series->trials) || series->trials->present & PART_BUILD))
        plans_add(plans, PART_TESTS | PART_BUILD, 0, false);
}

/* The new code may need what was changed in a build file, such as a library to link. */
static Run *perform(Series *series)
{
    series->old_parts = PART_TESTS | PART_BUILD;
    if (series->trials->touched && were_tests_edited(series->trials) &&
        !may_a_new_test_patch(series->trials)) {
        g_autoptr(Run) narrow = narrowed_run(series, VIEW_OLD_TESTS, series->old_parts);
        if (!series_passes(series, narrow) || !may_be_patched_over(series))
            return g_steal_pointer(&narrow);
    }
    g_autoptr(Run) whole = controlled_run(series, VIEW_OLD_TESTS, series->old_parts);
    if (whole->id || whole->obstacle || series_passes(series, whole))
        return g_steal_pointer(&whole);
    const Run *all = variant_run(series, (Variant){ PART_TESTS | PART_BUILD, 0, NULL });
    if (all->exit == UNKNOWN || series_passes(series, all))
        return g_steal_pointer(&whole);
    series->old_parts = PART_TESTS;
    baseline_result(series); /* what it prints tells an old failure from a changed interface */
    Run *run = controlled_run(series, VIEW_OLD_TESTS, PART_TESTS);
    g_autofree char *did_not_load = loading_failure(all, series), *line = failure_line(all);
    g_autofree char *doubt = g_strdup_printf(
        "they pass with the new build files and fail with the old ones, and goalctl cannot tell whether that edit mends the code or silences a test: %s",
        line);
    if (series->trials->present & PART_BUILD && series_passes(series, run) && !did_not_load)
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
    const Run *run = series->results[VIEW_OLD_TESTS];
    const GPtrArray *allowed = series->trials->subject->spec->settings.allow_changed;
    if (!run)
        return;
    const Lists lists = { .check = series->check->tests };
    g_autoptr(GPtrArray) refused = strings_new();
    for (guint i = 0; run->tests && i < run->tests->tests->len; i++) {
        const Test *test = &g_array_index(run->tests->tests, Test, i);
        if (test_is_changed(&lists, test) && results->changed->len < MAX_FAILING_NAMES)
            g_ptr_array_add(results->changed, g_strdup(test->id));
    }
    EACH (const char, name, run->failing) {
        if (strings_contain(series->check->failing, name))
            continue;
        if (!run->tests)
            g_ptr_array_add(results->changed, g_strdup(name));
        if (!strings_contain(run->excused, name) && !test_matches(name, NULL, allowed))
            g_ptr_array_add(refused, g_strdup(name));
    }
    if (series_passes(series, run))
        return;
    g_autofree char *result = run_result(run), *names = strings_summary(refused, 5);
    bool has_stopped = !run->by_tests || !run->tests || run->tests->stopped;
    g_ptr_array_extend_and_steal(results->disputed, refused->len && !has_stopped
                                                        ? g_steal_pointer(&refused)
                                                        : edited_files(series->trials));
    if (!run->is_inconclusive && !met_a_new_interface(run, baseline_result(series)))
        findings_add(
            results->findings, FINDING_MASKED_FAILURE, NULL, 0,
            "`%s` passes as submitted, but fails with the baseline's tests and runner put back (%s)%s%s",
            run->command, result, *names ? ": " : "", names);
}

const Experiment old_tests_experiment = { VIEW_OLD_TESTS, is_wanted, plan, perform, report };
