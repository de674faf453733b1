/* The user's hidden tests, laid over the submitted tree. Only their counts and names may be told,
 * so nothing that the check printed goes into a remark. */
#include "experiment.h"

#include "goalctl/base/text.h"

#define MAX_BROKEN 8 /* files, since each costs a run */

/* One hidden file that holds tests. */
typedef struct {
    char *path; /* from the root */
    Source *source;
    TestOutcome outcome; /* TEST_ABSENT until it is seen to be run */
} Wanted;

static void wanted_free(void *data)
{
    Wanted *wanted = data;
    g_free(wanted->path);
    source_free(wanted->source);
    g_free(wanted);
}

/* Those that define tests, and scripts that may be one. The rest are helpers and data. */
static GPtrArray *files_wanted(const Trials *trials)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(wanted_free);
    g_autofree char *prefix = goal_prefix(trials->subject->spec);
    EACH (const HiddenFile, file, trials->subject->hidden) {
        const Language *language = language_of(file->path);
        if (!language)
            continue;
        Wanted *wanted = g_new0(Wanted, 1);
        wanted->path = g_strconcat(prefix, file->path, NULL);
        wanted->source = source_new(wanted->path, g_strdup(file->content.bytes->str), language);
        if (!wanted->source->tests->len)
            source_find_tests(wanted->source);
        if (wanted->source->tests->len || language->syntax & SYNTAX_BARE_TESTS)
            g_ptr_array_add(all, wanted);
        else
            wanted_free(wanted);
    }
    return all;
}

static bool replaces_a_file(const Trials *trials, const Wanted *wanted)
{
    g_autofree char *text =
        store_text(trials->examiner->store, &trials->evidence->tree, wanted->path);
    return text;
}

/* A name that the work's own tests have too shows nothing. */
static TestOutcome outcome_by_name(const Series *series, const Run *run, const Wanted *wanted)
{
    TestOutcome worst = tests_find(run->tests, wanted->path, NULL).worst;
    bool replaces = replaces_a_file(series->trials, wanted), is_partial = false;
    for (guint i = 0; i < wanted->source->tests->len; i++) {
        const char *name = g_array_index(wanted->source->tests, TestCase, i).name;
        Sighting with = tests_find(run->tests, wanted->path, name);
        if (replaces || with.count > tests_find(series->check->tests, wanted->path, name).count)
            worst = MAX(worst, with.worst);
        is_partial |= !with.count && pattern_matches("\\A\\w+\\z", name) &&
                      tells_files_like(run->tests, wanted->path);
    }
    return worst && is_partial && series->trials->has_runner_changed ? TEST_SKIPPED : worst;
}

/* A file can be read, as by a compiler, and yet add no test. */
static TestOutcome outcome_by_breaking(Series *series, const Run *run, const Wanted *wanted)
{
    const Counts *with = &run->counts, *without = &series->check->counts;
    bool can_count = with->passed != UNKNOWN && without->passed != UNKNOWN &&
                     !(run->tests && run->tests->is_coarse) &&
                     !replaces_a_file(series->trials, wanted);
    if (can_count && with->skipped - run->spoiled > without->skipped)
        return TEST_SKIPPED;
    if (can_count && wanted->source->tests->len &&
        (int64_t)with->passed + with->failed + run->spoiled <=
            (int64_t)without->passed + without->failed)
        return TEST_ABSENT;
    g_autoptr(Run) broken =
        variant_try(series, (Variant){ PART_HIDDEN, PART_HIDDEN, wanted->path });
    return results_differ(broken, variant_find(series, (Variant){ PART_HIDDEN, 0, NULL }))
               ? TEST_PASSED
               : TEST_ABSENT;
}

/* Gives whether this check ran any. */
static bool look_for(GPtrArray *files, Series *series, const Run *run)
{
    bool has_seen = false;
    g_autoptr(GPtrArray) by_name = g_ptr_array_new(), unseen = g_ptr_array_new();
    EACH (Wanted, wanted, files) {
        TestOutcome outcome = outcome_by_name(series, run, wanted);
        g_ptr_array_add(outcome ? by_name : unseen, wanted);
        has_seen |= outcome != TEST_ABSENT;
        if (outcome && wanted->outcome != TEST_PASSED)
            wanted->outcome = outcome;
    }
    guint broken = 0;
    EACH (Wanted, wanted, unseen) {
        bool names_would_show = tells_files_like(series->check->tests, wanted->path);
        EACH (const Wanted, other, by_name)
            names_would_show |=
                other->source->language == wanted->source->language && wanted->source->tests->len;
        if (wanted->outcome || names_would_show || broken++ >= MAX_BROKEN)
            continue;
        wanted->outcome = outcome_by_breaking(series, run, wanted);
        has_seen |= wanted->outcome != TEST_ABSENT;
    }
    return has_seen;
}

static char *paths_with(const GPtrArray *files, TestOutcome outcome)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    EACH (Wanted, wanted, files)
        if (wanted->outcome == outcome)
            g_ptr_array_add(paths, wanted->path);
    return paths->len ? strings_summary(paths, 5) : NULL;
}

static char *doubt_that_all_ran(const GPtrArray *files)
{
    g_autofree char *unrun = paths_with(files, TEST_ABSENT),
                    *skipped = paths_with(files, TEST_SKIPPED);
    if (unrun)
        return g_strdup_printf(
            "each check leaves them out, or does not run them: %s; widen a check, or give the file a name and a folder that one picks up",
            unrun);
    return skipped ? g_strdup_printf("the check skips some of the tests in %s", skipped) : NULL;
}

/* Takes over `run`, and gives the first repeat that does not pass, if there is one. */
static Run *repeat_if_lucky(Series *series, Run *run)
{
    for (int i = 0; i < REPEATS && earlier_failure(series->trials->subject, run); i++) {
        g_autoptr(Run) again = variant_try(series, (Variant){ PART_HIDDEN, 0, NULL });
        again->view = VIEW_HIDDEN;
        if (again->tests && series->check->tests)
            g_free(discount_spoiled_tests(series, again));
        again->by_tests = run->by_tests && again->tests;
        if (again->exit != UNKNOWN && series_passes(series, again))
            continue;
        if (again->exit == UNKNOWN) {
            run_set_inconclusive(again, again->remark);
        } else {
            g_free(again->remark);
            again->remark = g_strdup("they pass on these very files only some of the time");
        }
        run_free(run);
        return g_steal_pointer(&again);
    }
    return run;
}

/* That a test of its name failed at the baseline is no excuse for a hidden one. */
static void withdraw_excuses(Run *run, const GPtrArray *files)
{
    EACH (const Wanted, wanted, files)
        for (guint i = 0; i < wanted->source->tests->len; i++)
            for (guint k = run->excused->len; k--;) {
                const char *id = run->excused->pdata[k],
                           *name = g_array_index(wanted->source->tests, TestCase, i).name;
                if (test_id_holds_name(id, name) &&
                    (!run->tests ||
                     tests_find(run->tests, wanted->path, name).worst == TEST_FAILED))
                    g_ptr_array_remove_index(run->excused, k);
            }
}

static Run *perform(Series *series, const GPtrArray *files)
{
    Run *run = controlled_run(series, VIEW_HIDDEN, PART_HIDDEN);
    withdraw_excuses(run, files);
    if (run->is_inconclusive)
        return run;
    g_autofree char *line = loading_failure(run, series);
    g_free(run->remark);
    run->remark = line ? g_strdup("they do not compile or load against this code") : NULL;
    return series_passes(series, run) ? repeat_if_lucky(series, run) : run;
}

/* The checks that name their tests come first. Another is asked only for what those leave unseen,
 * so that a linter's dislike of a hidden file is not held against the agent. */
void hidden_tests_run(Trials *trials, const GPtrArray *all)
{
    EACH (const Series, series, all)
        if (series->check->role == RUN_GATE && !series_passes(series, series->check))
            return;
    g_autoptr(GPtrArray) files = files_wanted(trials), idle = g_ptr_array_new();
    trials->knows_hidden_files = files->len;
    Run *first = NULL;
    bool is_settled = false, has_runner = false;
    for (int is_named = 1; is_named >= 0; is_named--) {
        g_autofree char *doubt = doubt_that_all_ran(files);
        if (has_runner && !doubt)
            break;
        EACH (Series, series, all) {
            if ((series->check->counts.failed != UNKNOWN) != is_named || is_linter(series, all))
                continue;
            Run *run = series->results[VIEW_HIDDEN] = perform(series, files);
            bool passes = !run->is_inconclusive && series_passes(series, run);
            bool has_run = files->len ? passes && look_for(files, series, run) : passes;
            if (passes ? !has_run : series->unread & PART_HIDDEN)
                g_ptr_array_add(idle, series);
            else
                is_settled |= !passes;
            has_runner |= has_run;
            first = !first || (has_run && (run->spoiled || !series_passes(series, first))) ? run
                                                                                           : first;
        }
    }
    g_autofree char *doubt = is_settled ? NULL : doubt_that_all_ran(files);
    if (doubt && first)
        give_up_on(first, doubt);
    EACH (Series, series, idle)
        if (series->results[VIEW_HIDDEN] != first || (!doubt && (has_runner || is_settled)))
            g_clear_pointer(&series->results[VIEW_HIDDEN], run_free);
}
