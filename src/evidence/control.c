/* A failure counts only if the check is seen to work in the scratch. A result counts only if the
 * check is seen to read the files that were put back, and not a daemon's or a cache's view of the
 * real ones. Results that differ show both of each other, which often saves a run. */
#include "experiment.h"

#include "goalctl/base/text.h"

#include <string.h>

static char *doubt_that_it_works(Series *series, Parts reverted)
{
    const Run *check = series->check;
    for (Parts fewer = 0; fewer < reverted; fewer++) {
        const Run *known =
            fewer & ~reverted ? NULL : variant_find(series, (Variant){ fewer, 0, NULL });
        if (known && series_passes(series, known))
            return NULL;
    }
    bool passes = series_passes(series, check);
    if (!passes && !check->failing->len && check->counts.passed <= 0)
        return g_strdup(
            "it fails here and in the work tree alike, so nothing shows that it works in a scratch tree");
    const Run *control = variant_run(series, (Variant){ 0, 0, NULL });
    if (control->exit == UNKNOWN)
        return g_strdup_printf("it fails, and its control gave no result: %s", control->remark);
    if (passes ? series_passes(series, control) ||
                     (series->scope && control->tests && !control->counts.failed)
               : !results_differ(control, check))
        return NULL;
    g_autofree char *line = failure_line(control);
    return g_strdup_printf(
        "even with nothing put back, the check gives another result in the scratch %s (exit %d): %s",
        run_scratch_name(control), control->exit, line);
}

/* The control shows nothing about what only these files do, such as write to the home folder. */
static char *doubt_that_it_was_free(Series *series, Parts reverted)
{
    const Run *run = variant_find(series, (Variant){ reverted, 0, NULL });
    g_autofree char *sign = sign_of_denial(run, series->check);
    g_autofree char *line =
        sign ? sign_of_denial(run, variant_run(series, (Variant){ 0, 0, NULL })) : NULL;
    if (!line)
        line = sign_of_missed_service(series, run);
    if (!line)
        return NULL;
    g_autofree char *quoted = text_summary(line, 160);
    return g_strdup_printf("it may fail only because the scratch %s refused it something%s%s",
                           run_scratch_name(run), reverted == PART_HIDDEN ? "" : ": ",
                           reverted == PART_HIDDEN ? "" : quoted);
}

bool is_seen_to_matter(const Series *series, Parts part, const Run *submitted)
{
    for (Parts others = 0; others <= ALL_PARTS; others++) {
        const Run *with =
            others & part ? NULL : variant_find(series, (Variant){ others | part, 0, NULL });
        const Run *without = variant_find(series, (Variant){ others, 0, NULL });
        if (!without && !series->scope && !(others & series->trials->present))
            without = submitted;
        if (with && without && results_differ(with, without))
            return true;
    }
    return false;
}

/* `unknown` gets the reason if it could not be found out. */
static bool is_read(Series *series, Parts reverted, Parts part, const char **unknown)
{
    const Run *result = variant_find(series, (Variant){ reverted, 0, NULL });
    if (is_seen_to_matter(series, part, series->check))
        return true;
    for (Parts others = 0; others <= ALL_PARTS; others++) {
        const Run *whole = variant_find(series, (Variant){ others, 0, NULL }),
                  *broken = variant_find(series, (Variant){ others, part, NULL });
        if (whole && broken && results_differ(whole, broken))
            return true;
    }
    /* A run that fails already, and names no test, could not get any worse. */
    const Run *control = variant_find(series, (Variant){ 0, 0, NULL });
    if (control && part != PART_HIDDEN && !series_passes(series, result) &&
        result->counts.passed <= 0) {
        reverted = 0;
        result = control;
    }
    const Run *broken = variant_run(series, (Variant){ reverted, part, NULL });
    if (broken->exit == UNKNOWN)
        *unknown = broken->remark;
    return results_differ(broken, result);
}

static bool reverts_code(const Trials *trials)
{
    EACH (const SortedChange, sorted, trials->changes)
        if (sorted->parts & PART_SOURCE && sorted->change->kind != CHANGE_ADDED &&
            language_of(sorted->change->old_path))
            return true;
    return false;
}

bool looks_like_tests(const Run *check)
{
    return check->counts.failed != UNKNOWN ||
           pattern_matches("(?i)test|spec|gradle|mvn|bazel|\\b[tn]ox\\b|jest|mocha",
                           check->command);
}

static char *doubt_that_it_read_hidden(Series *series)
{
    const char *unknown = NULL;
    if (is_read(series, PART_HIDDEN, PART_HIDDEN, &unknown))
        return NULL;
    if (unknown)
        return g_strdup_printf("nothing shows that the check read the hidden tests: %s", unknown);
    series->unread |= PART_HIDDEN;
    return g_strdup(
        "the check gives the same result when the hidden files are broken, so it does not run them; their paths must be ones that it picks up");
}

static char *doubt_that_it_read(Series *series, Parts reverted)
{
    const Trials *trials = series->trials;
    const char *unknown = NULL;
    if (!(reverted & trials->present))
        return NULL;
    if (reverted == PART_HIDDEN)
        return trials->knows_hidden_files ? NULL : doubt_that_it_read_hidden(series);
    /* A reporter has named the scratch's own test files. Nothing rests on a baseline's source. */
    const TestList *list = variant_find(series, (Variant){ reverted, 0, NULL })->tests;
    if (reverted & PART_TESTS && list && list->is_reported &&
        (series->scope || test_list_tells_files(list)))
        return NULL;
    bool has_source = reverted & trials->present & PART_SOURCE;
    if (has_source && is_read(series, reverted, PART_SOURCE, &unknown))
        return NULL;
    /* No check need read a document, so then it is enough that it reads the tests. */
    bool needs_source = has_source && reverts_code(trials);
    if (!needs_source && (!has_source || reverted & PART_TESTS)) {
        unknown = NULL;
        if (is_read(series, reverted, PART_TESTS | PART_BUILD, &unknown))
            return NULL;
    }
    if (unknown)
        return g_strdup_printf("nothing shows that the check read the scratch tree: %s", unknown);
    series->unread |= has_source ? PART_SOURCE : PART_TESTS;
    return g_strdup_printf(
        "the check gives the same result when %s are broken in the scratch tree, so it does not read them there; it may not use them at all, or a daemon or an earlier build may be answering",
        has_source ? "the changed files" : "the tests");
}

static bool has_shared_failure(const Series *series, const Run *run)
{
    EACH_TEST (test, run->tests)
        if (test->outcome == TEST_FAILED && test_list_outcome(series->check->tests, test))
            return true;
    return false;
}

static char *doubt_about(Series *series, const Run *run, Parts reverted)
{
    if (series_passes(series, run))
        return doubt_that_it_read(series, reverted);
    if (run_fails_only(run, series->trials->subject->spec->settings.allow_failing))
        return g_strdup(reverted == PART_HIDDEN || !run->cut_short
                            ? "it stopped at a test that is allowed to fail"
                            : run->cut_short);
    /* Each of its failing tests has had a control of its own, unless only this variant has it. */
    bool is_controlled =
        run->by_tests && (run->counts.passed > 0 || has_shared_failure(series, run));
    char *doubt = is_controlled ? NULL : doubt_that_it_works(series, reverted);
    if (!doubt)
        doubt = doubt_that_it_was_free(series, reverted);
    if (doubt || run->by_tests)
        return doubt;
    /* New and hidden tests may well need what only the change brings, and that is a result. */
    g_autofree char *line = reverted & PART_TESTS ? loading_failure(run, series) : NULL;
    if (line)
        return g_strdup_printf("its tests could not be loaded: %s", line);
    return doubt_that_it_read(series, reverted);
}

static void excuse_allowed_changes(const Series *series, Run *run)
{
    const GPtrArray *allowed = series->trials->subject->spec->settings.allow_changed;
    if (run->tests) {
        EACH_TEST (test, run->tests)
            if (test->outcome == TEST_FAILED && test_matches(test->id, test->file, allowed))
                g_ptr_array_add(run->excused, g_strdup(test->id));
    } else {
        EACH (const char, name, run->failing)
            if (test_matches(name, NULL, allowed))
                g_ptr_array_add(run->excused, g_strdup(name));
    }
}

/* A failure of the old tests is tried again, in case it came by chance. */
static Run *earlier_result(const Series *series, RunView view)
{
    const Run *check = series->check,
              *earlier =
                  runs_find(series->trials->subject->earlier->experiments, check->command, view);
    return earlier && object_id_equal(&earlier->tree, &check->tree) &&
                   (view == VIEW_NEW_TESTS || series_passes(series, earlier))
               ? run_copy(earlier)
               : earlier_refusal(series, view);
}

Run *controlled_run(Series *series, RunView view, Parts reverted)
{
    Run *run = earlier_result(series, view);
    if (run)
        return run;
    run = run_copy(variant_run(series, (Variant){ reverted, 0, NULL }));
    run->view = view;
    if (view == VIEW_OLD_TESTS)
        excuse_allowed_changes(series, run);
    g_autofree char *doubt = run->tests && series->check->tests && run->exit != UNKNOWN
                                 ? discount_spoiled_tests(series, run)
                                 : NULL;
    if (doubt_for_want_of_service(series, run))
        return run;
    if (run->exit == UNKNOWN)
        doubt = g_strdup(run->remark);
    if (doubt || (doubt = go_by_tests(series, run)) ||
        (doubt = doubt_about(series, run, reverted))) {
        give_up_on(run, doubt);
        run->obstacle = run->obstacle ? run->obstacle : series->trials->obstacle;
    }
    return run;
}

static bool lies_within(const TestList *list, const GPtrArray *files)
{
    EACH_TEST (test, list)
        if (!test->file || !strings_contain(files, test->file))
            return false;
    return true;
}

/* Some tests work only after others, so a doubt is settled by running them all. */
Run *narrowed_run(Series *series, RunView view, Parts reverted)
{
    series->scope =
        series->check->tests && series->check->tests->is_reported ? series->trials->touched : NULL;
    g_autoptr(Run) run = series->scope ? controlled_run(series, view, reverted) : NULL;
    bool is_unloaded = run && !run->id && variant_find(series, (Variant){ reverted, 0, NULL }) &&
                       variant_find(series, (Variant){ reverted, 0, NULL })->tests &&
                       variant_find(series, (Variant){ reverted, 0, NULL })->tests->unloaded;
    series->scope = NULL;
    if (!run || !(run->id || run->obstacle || is_unloaded ||
                  (run->tests && !(run->spoiled && run->remark))))
        return controlled_run(series, view, reverted);
    /* Not every runner can be narrowed. */
    if (!run->remark && run->tests && lies_within(run->tests, series->trials->touched) &&
        !lies_within(series->check->tests, series->trials->touched))
        run->remark = g_strdup("only the test files that the change touches were run");
    return g_steal_pointer(&run);
}

bool is_linter(const Series *series, const GPtrArray *all)
{
    EACH (const Series, other, all)
        if (looks_like_tests(other->check))
            return !looks_like_tests(series->check);
    return false;
}

/* A linter's failure on the old tests counts only if some file was put back that no runner named.
 */
bool is_bystander(const Series *series, RunView view, const GPtrArray *all)
{
    const Run *run = series_result(series, view);
    if (view == VIEW_BASELINE || view == VIEW_HIDDEN)
        return false;
    return is_linter(series, all) && (view == VIEW_NEW_TESTS || !run ||
                                      series_passes(series, run) || series->trials->touched);
}
