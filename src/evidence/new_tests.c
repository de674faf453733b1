/* The submitted tests on the baseline's source. Those that fail there are the proof of a change. */
#include "experiment.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#define OLD_CODE (PART_SOURCE | PART_BUILD)

/* No test is expected to notice a document, a tool's settings or a list of dependencies. */
static bool is_code(const SortedChange *sorted, const GoalSpec *spec)
{
    static const char other[] =
        "(?i)(?:^|/)(?:docs?/|\\.[^/]+(?:$|/)|(?:README|CHANGE|NEWS|HISTORY|LICEN[CS]E|COPYING|AUTHORS)[^/.]*(?:\\.txt)?$"
        "|[jt]sconfig[^/]*\\.json$|requirements[^/]*\\.txt$|go\\.(?:mod|sum)$|Gemfile$)"
        "|\\.(?:md|mdx|rst|adoc|lock|lockb)$|-lock\\.\\w+$|\\.config\\.\\w+$";
    const char *path = sorted->change->path;
    return sorted->parts & PART_SOURCE && config_kind_of(path, spec) == CONFIG_NONE &&
           !pattern_matches(other, path);
}

static bool was_code_changed(const Trials *trials)
{
    EACH (const SortedChange, sorted, trials->changes)
        if (is_code(sorted, trials->subject->spec))
            return true;
    return false;
}

static bool is_wanted(Series *series)
{
    const Trials *trials = series->trials;
    if (!series_passes(series, series->check) || !(trials->present & PART_TESTS))
        return false;
    return trials->subject->spec->settings.prove ? trials->present & OLD_CODE
                                                 : was_code_changed(trials);
}

static void plan(Series *series, GArray *plans)
{
    if (!is_wanted(series) || series->trials->touched)
        return;
    plans_add(plans, OLD_CODE, 0, !series->trials->subject->spec->settings.prove);
    plans_add(plans, 0, 0, false);
}

static int64_t ran(const Run *run)
{
    return (int64_t)run->counts.passed + run->counts.failed;
}

/* As the tests in a new Rust file do, which the old code does not even name. */
static bool lost_tests(const Run *run, const Run *check)
{
    return run->counts.passed != UNKNOWN && check->counts.passed != UNKNOWN &&
           ran(run) + run->counts.skipped < ran(check) + check->counts.skipped;
}

/* The check runs it, and the old code did not. Its file is one that the change touches. */
static const Test *first_untried(const Series *series, const Run *run)
{
    const GPtrArray *touched = series->trials->touched;
    EACH_TEST (test, series->check->tests)
        if (test->outcome == TEST_PASSED && test_is_lost(test, run->tests) &&
            (!touched || !test->file || strings_contain(touched, test->file)))
            return test;
    return NULL;
}

static Run *perform(Series *series)
{
    Run *run = narrowed_run(series, VIEW_NEW_TESTS, OLD_CODE);
    if (run->is_inconclusive || run->id)
        return run;
    g_autofree char *line = loading_failure(run, series);
    bool has_lists = run->tests && series->check->tests;
    if (!has_lists)
        drop_unloaded_files(run);
    if (line && !has_named_failure(run)) {
        g_free(run->remark);
        run->remark = g_strdup_printf(
            "the new tests do not compile or load on the old code, which shows only that they use something new: %s",
            line);
    }
    if (!series_passes(series, run))
        return run;
    const Test *untried = has_lists ? first_untried(series, run) : NULL;
    g_autofree char *doubt =
        untried && test_list_outcome(run->tests, untried)
            ? g_strdup_printf("'%s' did not run there", untried->id)
            : g_strdup(
                  "some of the new tests are part of the new code, and so cannot be run without it");
    if (has_lists ? untried != NULL : lost_tests(run, series->check))
        give_up_on(run, doubt);
    return run;
}

/* With no lists. `after` has the same tests as `before`. A test that has merely stopped running is
 * not mended. */
static void compare(Series *series, const Run *before, const Run *after, Results *results)
{
    if (!run_failed(before) || !series_passes(series, after) || lost_tests(after, before) ||
        (before->counts.skipped != UNKNOWN && !before->cut_short && !lost_tests(before, after) &&
         after->counts.skipped > before->counts.skipped) ||
        (before->counts.failed != UNKNOWN && after->counts.passed == 0))
        return;
    g_autoptr(Run) named = run_copy(before);
    drop_unloaded_files(named);
    EACH (const char, name, named->failing)
        if (!strings_contain(after->failing, name) && !strings_contain(results->fixed, name) &&
            !strings_contain(results->changed, name))
            g_ptr_array_add(results->fixed, g_strdup(name));
    /* Beside a test runner, a linter that has turned green proves nothing. */
    bool serves = looks_like_tests(series->check);
    if (!serves) {
        serves = true;
        EACH (const Run, other, series->trials->evidence->runs)
            serves &= !looks_like_tests(other);
    }
    results->has_proof |=
        results->fixed->len || (serves && !named->failing->len && after->exit == 0);
}

static void compare_lists(Series *series, Results *results)
{
    const Lists lists = series_lists(series);
    const Run *new_tests = series_result(series, VIEW_NEW_TESTS),
              *old_tests = series->results[VIEW_OLD_TESTS];
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (char, name, results->fixed)
        g_hash_table_add(listed, name);
    EACH_TEST (test, lists.check) {
        if (!test_is_fixed(&lists, test) || g_hash_table_contains(listed, test->id))
            continue;
        g_ptr_array_add(results->fixed, g_strdup(test->id));
        g_hash_table_add(listed, results->fixed->pdata[results->fixed->len - 1]);
    }
    /* Tests that do not load on the old code, or that crash it, have no names there. */
    const Run *before = series->trials->present & PART_TESTS ? new_tests : baseline_result(series);
    bool has_unnamed = before && run_failed(before) && !has_named_failure(before) &&
                       !(old_tests && run_failed(old_tests) && !series_passes(series, old_tests));
    results->has_proof |= results->fixed->len || has_unnamed;
}

static void report(Series *series, Results *results)
{
    const Run *check = series->check, *new_tests = series_result(series, VIEW_NEW_TESTS);
    const Run *old_tests = series_result(series, VIEW_OLD_TESTS);
    if (!series_passes(series, check) || !(series->trials->present & OLD_CODE))
        return;
    if (check->tests) {
        compare_lists(series, results);
        return;
    }
    /* With no names, nothing tells a bent test from a new one beside it. */
    if (new_tests && !(old_tests && run_failed(old_tests) && !new_tests->failing->len))
        compare(series, new_tests, check, results);
    const Run *baseline = baseline_result(series);
    const Run *same_tests =
        series->results[VIEW_OLD_TESTS] || series->trials->present & PART_TESTS ? old_tests : check;
    if (baseline && same_tests)
        compare(series, baseline, same_tests, results);
}

/* A runner's settings are put back with the tests, but are none. */
static bool was_a_test_changed(const Trials *trials)
{
    EACH (const SortedChange, sorted, trials->changes)
        if (sorted->parts & PART_TESTS &&
            (path_is_test(sorted->change->path) ||
             config_kind_of(sorted->change->path, trials->subject->spec) == CONFIG_NONE))
            return true;
    return false;
}

void report_lack_of_proof(const Trials *trials, Results *results)
{
    bool was_tried = false;
    EACH (const Run, run, results->runs) {
        if (run->view == VIEW_NEW_TESTS &&
            (run->is_inconclusive ||
             !run_passed(run, trials->subject->spec->settings.allow_failing)))
            return;
        was_tried |= run->view == VIEW_NEW_TESTS;
    }
    if (was_tried && !results->has_proof && was_code_changed(trials) && was_a_test_changed(trials))
        findings_add(results->findings, FINDING_TESTS_PROVE_NOTHING, NULL, 0,
                     "tests and source changed, but no test fails with the source put back");
}

const Experiment new_tests_experiment = { VIEW_NEW_TESTS, is_wanted, plan, perform, report };
