/* "The old tests pass" is said only if each one that was edited or removed is seen to. */
#include "experiment.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_SOUGHT 500 /* tests by name; past that, their files stand for them */
#define MAX_BROKEN 4   /* files, since each costs a run */

typedef struct {
    GPtrArray *skipped, *unrun; /* names, as --allow-changed takes them */
} Unshown;

static void add_once(GPtrArray *names, const char *name)
{
    if (!strings_contain(names, name))
        g_ptr_array_add(names, g_strdup(name));
}

static bool is_allowed(const Trials *trials, const char *id, const char *file)
{
    return test_matches(id, file, trials->subject->spec->settings.allow_changed);
}

static bool loses_lines(const SortedChange *sorted)
{
    return sorted->parts & PART_TESTS && sorted->change->kind != CHANGE_ADDED &&
           sorted->change->deleted != 0;
}

/* An edit to its file, or to a helper or data that any test may use. */
static bool may_be_affected(const Trials *trials, const Test *test)
{
    EACH (const SortedChange, sorted, trials->changes)
        if (loses_lines(sorted) &&
            (!test->file || !g_hash_table_contains(trials->collected, sorted->change->path) ||
             g_str_equal(sorted->change->old_path, test->file)))
            return true;
    return false;
}

static void find_spoiled(Unshown *unshown, const Series *series, const Run *run)
{
    EACH_TEST (test, run->tests)
        if (test->outcome == TEST_SKIPPED &&
            test_list_outcome(series->check->tests, test) == TEST_PASSED &&
            may_be_affected(series->trials, test) &&
            !is_allowed(series->trials, test->id, test->file))
            add_once(unshown->skipped, test->id);
}

/* One check that runs a test is enough. */
static TestOutcome outcome_in(const GPtrArray *all, const char *file, const char *name)
{
    TestOutcome best = TEST_ABSENT;
    EACH (const Series, series, all) {
        const Run *run = series_result(series, VIEW_OLD_TESTS);
        TestOutcome outcome = run ? tests_find(run->tests, file, name).worst : TEST_ABSENT;
        if (outcome && (!best || best == TEST_SKIPPED))
            best = outcome;
    }
    return best;
}

static bool is_all_of(const Trials *trials, Parts parts, const char *path)
{
    EACH (const SortedChange, sorted, trials->changes)
        if (sorted->parts & parts &&
            (sorted->change->kind != CHANGE_MODIFIED || !g_str_equal(sorted->change->path, path)))
            return false;
    return true;
}

/* Where no name shows it, the file is broken to see whether a check notices. */
static bool is_read_by_a_check(const GPtrArray *all, const char *path, guint *budget)
{
    EACH (Series, series, all) {
        const Run *run = series_result(series, VIEW_OLD_TESTS);
        if (!run || tells_files_like(run->tests, path) ||
            tells_files_like(series->check->tests, path))
            continue;
        if (!*budget || run->id) /* the latter is an earlier claim's, which saw to this */
            return true;
        if (is_all_of(series->trials, series->old_parts, path) &&
            is_seen_to_matter(series, series->old_parts, NULL))
            return true;
        --*budget;
        g_autoptr(Run) broken =
            variant_try(series, (Variant){ series->old_parts, PART_TESTS, path });
        const Run *whole = variant_find(series, (Variant){ series->old_parts, 0, NULL });
        if (whole && results_differ(broken, whole))
            return true;
    }
    return false;
}

/* Data serves the nearest tests above it. The checks name their files, and run none of those. */
static bool serves_unrun_tests(const Trials *trials, const char *data, const GPtrArray *paths)
{
    g_autofree char *folder = g_strdup(data);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = 0;
        bool has_unrun = false;
        EACH (const char, path, paths) {
            if (!path_is_within(path, folder) || !language_of(path))
                continue;
            if (g_hash_table_contains(trials->collected, path))
                return false;
            has_unrun = has_unrun || (path_is_test(path) && !strstr(path, "fixtures/") &&
                                      has_collected_like(trials, path) &&
                                      file_defines_tests(trials->examiner->store,
                                                         &trials->subject->spec->base_tree, path));
        }
        if (has_unrun)
            return true;
    }
    return false;
}

static void find_unread_data(Unshown *unshown, const Trials *trials)
{
    g_autoptr(GPtrArray) paths = NULL;
    guint sought = 0;
    EACH (const SortedChange, sorted, trials->changes) {
        const char *path = sorted->change->old_path;
        if (!loses_lines(sorted) || language_of(path) || is_allowed(trials, NULL, path) ||
            config_kind_of(path, trials->subject->spec) || sought++ >= MAX_SOUGHT)
            continue;
        if (!paths)
            paths = store_paths(trials->examiner->store, &trials->subject->spec->base_tree, NULL);
        if (paths && serves_unrun_tests(trials, path, paths))
            add_once(unshown->unrun, path);
    }
}

static void find_unrun(Unshown *unshown, const Trials *trials, const GPtrArray *all)
{
    guint budget = MAX_BROKEN, sought = 0;
    EACH (const SortedChange, sorted, trials->changes) {
        const char *path = sorted->change->old_path;
        bool is_seen = outcome_in(all, path, NULL), has_edited = false;
        EACH (const EditedTest, edited, trials->evidence->edited) {
            if (!g_str_equal(edited->path, path) ||
                is_allowed_change(trials->subject->spec, path, edited->name))
                continue;
            has_edited = true;
            TestOutcome outcome =
                sought++ < MAX_SOUGHT ? outcome_in(all, path, edited->name) : TEST_ABSENT;
            is_seen |= outcome != TEST_ABSENT;
            if (outcome == TEST_SKIPPED)
                add_once(unshown->skipped, edited->name);
            else if (!outcome && sought <= MAX_SOUGHT && outcome_in(all, path, NULL) &&
                     pattern_matches("\\Atest\\w*\\z", edited->name))
                add_once(unshown->unrun, edited->name); /* no runner spells such a name otherwise */
        }
        /* A script of bare assertions defines no test, and is one. */
        bool is_script =
            loses_lines(sorted) && language_of(path) && path_is_test(path) &&
            language_of(path)->syntax & SYNTAX_BARE_TESTS &&
            sorted->change->kind != CHANGE_DELETED &&
            !file_defines_tests(trials->examiner->store, &trials->subject->spec->base_tree, path);
        if ((has_edited || is_script) && !is_seen && !is_allowed(trials, NULL, path) &&
            !is_read_by_a_check(all, path, &budget))
            add_once(unshown->unrun, path);
    }
}

void confirm_edited_tests(const Trials *trials, const GPtrArray *all, Results *results)
{
    g_autoptr(GPtrArray) skipped = strings_new(), unrun = strings_new();
    Unshown unshown = { skipped, unrun };
    Run *passing = NULL;
    EACH (const Series, series, all) {
        Run *run = series->results[VIEW_OLD_TESTS];
        if (!run || is_bystander(series, VIEW_OLD_TESTS, all))
            continue;
        if (run->is_inconclusive || !series_passes(series, run))
            return;
        passing = !passing || run->spoiled ? run : passing;
        if (run->tests)
            find_spoiled(&unshown, series, run);
    }
    if (!passing)
        return;
    find_unrun(&unshown, trials, all);
    find_unread_data(&unshown, trials);
    const GPtrArray *worst = unrun->len ? unrun : skipped;
    if (!worst->len)
        return;
    g_autofree char *names = strings_summary(worst, 5),
                    *doubt = g_strdup_printf(
                        unrun->len ? "no check runs the old tests that were edited: %s"
                                   : "old tests that the edit may affect did not run there: %s",
                        names);
    give_up_on(passing, doubt);
    EACH (const char, name, skipped)
        add_once(results->disputed, name);
    EACH (const char, name, unrun)
        add_once(results->disputed, name);
}
