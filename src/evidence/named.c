/* Judging an experiment by its tests, where they have names. Its exit status then says nothing: a
 * coverage floor or a linter neither proves nor accuses. */
#include "experiment.h"

#include "goalctl/base/text.h"

bool series_has_in_scope(const Series *series, const Test *test)
{
    return !series->scope || !test->file || strings_contain(series->scope, test->file);
}

static bool is_seen_to_work(const Series *series, const Test *test)
{
    for (guint i = 0; i < series->tried->len; i++) {
        const Tried *tried = &g_array_index(series->tried, Tried, i);
        /* A build tool may find the control up to date. With no name, its exit status counts. */
        bool passes_unnamed =
            !tried->variant.reverted && !tried->run->tests && tried->run->exit == 0;
        if (!tried->variant.broken &&
            (passes_unnamed || test_list_outcome(tried->run->tests, test) == TEST_PASSED))
            return true;
    }
    return false;
}

/* It fails in the experiment and passes in the work tree, and the scratch may be why. */
static bool is_suspect(const Series *series, const Test *test)
{
    return test->outcome == TEST_FAILED &&
           test_list_outcome(series->check->tests, test) == TEST_PASSED &&
           !is_seen_to_work(series, test);
}

/* The baseline is run whole, but its control needs only the files that fail there. */
static const Run *run_control(Series *series, const Run *run)
{
    const GPtrArray *scope = series->scope;
    if (run->view == VIEW_BASELINE && !variant_find(series, (Variant){ 0 })) {
        g_ptr_array_set_size(series->failing_files, 0);
        bool all_told = true;
        EACH_TEST (test, run->tests) {
            if (!is_suspect(series, test))
                continue;
            all_told &= test->file != NULL;
            if (test->file && !strings_contain(series->failing_files, test->file))
                g_ptr_array_add(series->failing_files, g_strdup(test->file));
        }
        series->scope = all_told ? series->failing_files : NULL;
    }
    const Run *control = variant_run(series, (Variant){ 0 });
    series->scope = scope;
    /* Some tests pass only beside others. */
    EACH_TEST (test, run->tests)
        if (is_suspect(series, test))
            return variant_run(series, (Variant){ 0 });
    return control;
}

char *discount_spoiled_tests(Series *series, Run *run)
{
    const Run *control = NULL;
    EACH_TEST (test, run->tests)
        if (!control && is_suspect(series, test))
            control = run_control(series, run);
    if (control && control->exit == UNKNOWN)
        return g_strdup_printf("it fails, and its control gave no result: %s", control->remark);
    g_autoptr(TestList) sound = test_list_new();
    g_autoptr(GPtrArray) spoiled = strings_new();
    EACH_TEST (test, run->tests) {
        Test kept = *test;
        if (is_suspect(series, test))
            kept.outcome = TEST_SKIPPED;
        if (kept.outcome == TEST_SKIPPED &&
            test_list_outcome(series->check->tests, test) == TEST_PASSED)
            run->spoiled++;
        if (kept.outcome != test->outcome)
            g_ptr_array_add(spoiled, g_strdup(test->id));
        test_list_add(sound, kept);
    }
    if (!spoiled->len)
        return NULL;
    g_autofree char *names = strings_summary(spoiled, 3), *line = failure_line(control);
    g_free(run->remark);
    run->remark =
        run->view == VIEW_HIDDEN
            ? NULL
            : g_strdup_printf(
                  "counted as skipped, since the scratch %s fails them even with nothing put back: %s (%s)",
                  run_scratch_name(run), names, line);
    sound->is_reported = run->tests->is_reported;
    sound->is_coarse = run->tests->is_coarse;
    sound->stopped = g_strdup(run->tests->stopped);
    run_set_tests(run, sound);
    return NULL;
}

static int64_t total_of(const Run *run)
{
    return (int64_t)run->counts.passed + run->counts.failed + run->counts.skipped;
}

bool reaches_tests_of(const Series *series, const Run *run, const Run *other)
{
    if (!other || run->counts.passed == UNKNOWN || other->counts.passed == UNKNOWN)
        return false;
    if (!run->tests || !other->tests)
        return !series->scope && total_of(run) >= total_of(other);
    EACH_TEST (test, other->tests)
        if (test->kind != TEST_UNLOADED && series_has_in_scope(series, test) &&
            !test_list_outcome(run->tests, test))
            return false;
    return true;
}

bool has_named_failure(const Run *run)
{
    return run->tests ? run->counts.failed > (int)run->tests->unloaded : run->failing->len > 0;
}

bool died_in_a_test(const Run *run)
{
    enum { SIGNALLED = 128 };
    return run->exit > SIGNALLED || (run->tests && run->tests->stopped && !run->tests->unloaded) ||
           (run->output &&
            (pattern_matches(all_toolchains()->failed_assertion, run->output) ||
             pattern_matches("Aborted|Segmentation fault|core dumped|[Aa]ssertion .*failed",
                             run->output)));
}

/* Every test that it should have run has had its turn. */
static bool has_reached_its_end(Series *series, const Run *run)
{
    bool runner_says_so = run->tests && run->tests->is_reported && !run->tests->stopped;
    if (run->view == VIEW_BASELINE)
        return runner_says_so || (run->counts.passed > 0 && !died_in_a_test(run));
    if (run->view != VIEW_OLD_TESTS)
        return reaches_tests_of(series, run, series->check);
    /* A test with no name may be what failed, if one of those was put back. */
    if (test_list_tells_files(run->tests) && !series->trials->touched && !run->spoiled &&
        !run->counts.failed)
        return false;
    const Run *baseline = runs_find(series->trials->subject->earlier->baseline,
                                    series->check->command, VIEW_BASELINE);
    return reaches_tests_of(
        series, run, baseline ? baseline : variant_run(series, (Variant){ ALL_PARTS, 0, NULL }));
}

char *go_by_tests(Series *series, Run *run)
{
    const GPtrArray *allow_failing = series->trials->subject->spec->settings.allow_failing;
    if (series->check->counts.passed == UNKNOWN || (run->exit == 0 && !run->tests) ||
        (!run->tests && run->counts.failed > 0))
        return NULL;
    run->by_tests = true;
    if (has_named_failure(run) ? !run_passed(run, allow_failing)
                               : run->exit == 0 && !run->counts.failed)
        return NULL;
    g_autofree char *load_failure = has_named_failure(run) ? NULL : loading_failure(run, series);
    bool did_not_load =
        load_failure || (run->tests && run->tests->unloaded && !run_passed(run, allow_failing));
    if (!did_not_load && (run->counts.failed > 0 || run->spoiled || !died_in_a_test(run)) &&
        has_reached_its_end(series, run))
        return NULL;
    run->by_tests = false;
    if (did_not_load || run->counts.failed > 0 || (!run->spoiled && died_in_a_test(run)))
        return NULL;
    g_autofree char *line = failure_line(run);
    return g_strdup_printf("it did not reach all of its tests, and none of them failed%s%s",
                           run->view == VIEW_HIDDEN ? "" : ": ",
                           run->view == VIEW_HIDDEN ? "" : line);
}
