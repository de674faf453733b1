/* Building a variant of the submitted tree in the scratch, and running a check there. */
#include "experiment.h"

#include "goalctl/base/text.h"

/* No language reads this, and no test expects it. */
#define BROKEN ")]} goalctl broke this file, in a scratch tree, to see whether a check reads it\n"

static void tried_clear(void *data)
{
    run_free(((Tried *)data)->run);
}

Series *series_new(Trials *trials, const Run *check)
{
    Series *series = g_new(Series, 1);
    *series = (Series){ .trials = trials,
                        .check = check,
                        .tried = g_array_new(false, false, sizeof(Tried)) };
    series->failing_files = strings_new();
    g_array_set_clear_func(series->tried, tried_clear);
    return series;
}

void series_free(Series *series)
{
    g_array_unref(series->tried);
    g_ptr_array_unref(series->failing_files);
    for (size_t i = 0; i < N_RUN_VIEWS; i++)
        run_free(series->results[i]);
    g_free(series);
}

bool series_passes(const Series *series, const Run *run)
{
    return run_passed(run, series->trials->subject->spec->settings.allow_failing);
}

static int64_t total_of(const Run *run)
{
    return (int64_t)run->counts.passed + run->counts.failed + run->counts.skipped;
}

bool results_differ(const Run *a, const Run *b)
{
    if (a->exit == UNKNOWN || b->exit == UNKNOWN)
        return false;
    EACH (const char, name, a->failing)
        if (!strings_contain(b->failing, name))
            return true;
    return a->exit != b->exit || a->failing->len != b->failing->len || total_of(a) != total_of(b);
}

const Run *series_result(const Series *series, RunView view)
{
    const Run *run = series->results[view];
    return run && !run->is_inconclusive ? run : NULL;
}

/* The folder goes at once, since it may be what the disk lacks room for. */
static void give_up_scratch(Trials *trials, const GError *cause, Obstacle obstacle)
{
    trials->obstacle = obstacle;
    g_clear_pointer(&trials->scratch, scratch_free);
    trials->no_scratch =
        g_strdup_printf("there is no scratch tree to run it in: %s", cause->message);
}

bool trials_have_scratch(Trials *trials)
{
    const GoalSpec *spec = trials->subject->spec;
    g_autoptr(GError) problem = NULL;
    if (trials->scratch || trials->no_scratch)
        return trials->scratch;
    trials->scratch = scratch_new(trials->examiner->place, spec->settings.scratch, &problem);
    if (!trials->scratch ||
        !scratch_let_reach(trials->scratch, spec->settings.reach, spec->dir, &problem))
        give_up_scratch(trials, problem, OBSTACLE_SCRATCH);
    return trials->scratch;
}

typedef struct {
    const Examiner *examiner;
    Millis deadline;
} CopyLimit;

static bool must_stop_copying(void *data)
{
    const CopyLimit *limit = data;
    return clock_steady() > limit->deadline || examiner_is_cancelled(limit->examiner);
}

/* A copy may take a third of the time that is left, since it must also be used and removed. */
static bool reset(Trials *trials, Scratch *scratch, GError **error)
{
    Millis began = clock_steady();
    CopyLimit limit = { trials->examiner, began + (trials->examiner->deadline - began) / 3 };
    g_autoptr(GError) problem = NULL;
    if (scratch_reset(scratch, &(Watch){ must_stop_copying, &limit }, &problem))
        return true;
    bool is_late = clock_steady() > limit.deadline;
    if (is_late) {
        g_clear_error(&problem);
        failure(&problem, "the time for this claim would not allow a copy of the work tree");
    }
    if (scratch == trials->scratch)
        give_up_scratch(trials, problem, is_late ? OBSTACLE_TIME : OBSTACLE_SCRATCH);
    return failure(error, "%s", problem->message);
}

static bool put_back(const Trials *trials, Scratch *scratch, const SortedChange *sorted,
                     Parts reverted, GError **error)
{
    Store *store = trials->examiner->store;
    const GoalSpec *spec = trials->subject->spec;
    const Change *change = sorted->change;
    g_auto(FileContent) content = { 0 };
    if (sorted->parts & ~reverted) {
        content.bytes = sorted_change_text(sorted, reverted);
        return scratch_write(scratch, change->path, &content, error);
    }
    if (change->kind == CHANGE_ADDED)
        return true;
    if (!store_can_extract(store, &spec->base_tree, change->old_path))
        return failure(error, "the snapshot cannot give back '%s'", change->old_path);
    return store_content(store, &spec->base_tree, change->old_path, &content, error) &&
           scratch_write(scratch, change->old_path, &content, error);
}

static void settle_build_file(const Scratch *scratch, const char *path)
{
    if (pattern_matches("(?:^|/)(?:meson\\.build|CMakeLists\\.txt|Makefile\\.am)$", path))
        scratch_catch_up(scratch);
}

/* Every removal comes first, since a file may have become a folder, or a folder a symlink. */
static bool revert(const Trials *trials, Scratch *scratch, Parts reverted, GError **error)
{
    EACH (const SortedChange, sorted, trials->changes)
        if (!(sorted->parts & ~reverted) && sorted->change->kind != CHANGE_DELETED &&
            !scratch_remove(scratch, sorted->change->path, error))
            return false;
    EACH (const SortedChange, sorted, trials->changes) {
        if (!(sorted->parts & reverted))
            continue;
        if (!put_back(trials, scratch, sorted, reverted, error))
            return false;
        settle_build_file(scratch, sorted->change->path);
    }
    return true;
}

/* Where the variant has that file; NULL if it has none. */
static const char *path_in_variant(const SortedChange *sorted, Parts reverted)
{
    const Change *change = sorted->change;
    if (sorted->parts & ~reverted)
        return change->kind == CHANGE_DELETED ? NULL : change->path;
    return change->kind == CHANGE_ADDED ? NULL : change->old_path;
}

/* A check may run only tests that did not change. What starts a runner is broken only as a last
 * resort, since a daemon's client reads that too. */
static GPtrArray *files_to_break(const Trials *trials, Variant variant)
{
    Store *store = trials->examiner->store;
    const ObjectId *base = &trials->subject->spec->base_tree;
    g_autoptr(GPtrArray) files = strings_new(), starters = strings_new();
    if (variant.victim) {
        g_ptr_array_add(files, g_strdup(variant.victim));
        return g_steal_pointer(&files);
    }
    EACH (const SortedChange, sorted, trials->changes) {
        const char *path = path_in_variant(sorted, variant.reverted);
        if (!path || !(sorted->parts & variant.broken))
            continue;
        bool starts =
            !path_is_test(path) && config_kind_of(path, trials->subject->spec) != CONFIG_NONE;
        g_ptr_array_add(starts ? starters : files, g_strdup(path));
    }
    g_autoptr(GPtrArray) all = variant.broken & PART_TESTS ? store_paths(store, base, NULL) : NULL;
    for (guint i = 0; all && i < all->len; i++)
        if (path_is_test(all->pdata[i]) && file_defines_tests(store, base, all->pdata[i]))
            g_ptr_array_add(files, g_strdup(all->pdata[i]));
    if (!files->len && starters->len)
        return g_steal_pointer(&starters);
    /* A project may keep all of its tests in its source files. */
    for (guint i = 0; all && !files->len && i < all->len; i++) {
        const Language *language = language_of(all->pdata[i]);
        g_autofree char *text = language && language->syntax & SYNTAX_INLINE_TESTS
                                    ? store_text(store, base, all->pdata[i])
                                    : NULL;
        if (text && text[inline_tests_offset(text)])
            g_ptr_array_add(starters, g_strdup(all->pdata[i]));
    }
    return files->len ? g_steal_pointer(&files) : g_steal_pointer(&starters);
}

static bool lay_hidden_tests(const Trials *trials, Scratch *scratch, const FileContent *instead,
                             GError **error)
{
    g_autofree char *prefix = goal_prefix(trials->subject->spec);
    EACH (const HiddenFile, file, trials->subject->hidden) {
        g_autofree char *path = g_strconcat(prefix, file->path, NULL);
        if (!scratch_write(scratch, path, instead ? instead : &file->content, error))
            return false;
        settle_build_file(scratch, path);
    }
    return true;
}

bool variant_build(Trials *trials, Scratch *scratch, Variant variant, GError **error)
{
    g_auto(FileContent) broken = { FILE_EXECUTABLE, g_string_new(BROKEN) };
    if (variant.reverted == PART_HIDDEN)
        return reset(trials, scratch, error) &&
               lay_hidden_tests(trials, scratch, variant.broken && !variant.victim ? &broken : NULL,
                                error) &&
               (!variant.victim || scratch_write(scratch, variant.victim, &broken, error));
    g_autoptr(GPtrArray) files = variant.broken ? files_to_break(trials, variant) : strings_new();
    if (variant.broken && !files->len)
        return failure(error, "there is no file to break");
    if (!reset(trials, scratch, error) || !revert(trials, scratch, variant.reverted, error))
        return false;
    EACH (const char, path, files)
        if (!scratch_write(scratch, path, &broken, error))
            return false;
    return true;
}

bool series_may_run(const Series *series, GError **error)
{
    Trials *trials = series->trials;
    if (examiner_is_cancelled(trials->examiner))
        return failure(error, "it was stopped");
    if (trials->evidence->moved->len)
        return failure(error, "the work tree did not stand still");
    if (trials->examiner->deadline - clock_steady() <
        (series->scope ? 1 : series->check->duration)) {
        trials->obstacle = OBSTACLE_TIME;
        return failure(error, "the time for this claim would not allow it");
    }
    if (series->has_timed_out)
        return failure(error, "the check had already timed out in a scratch tree");
    return trials_have_scratch(trials) || failure(error, "%s", trials->no_scratch);
}

/* A pipe or a makefile's "-" must not turn the failure of a test that was put back into a pass. */
void variant_execute(const Series *series, Run *run, Scratch *scratch)
{
    run->only = series->scope;
    EACH (const char, name, series->check->excused)
        g_ptr_array_add(run->excused, g_strdup(name));
    run_execute(run, series->trials->subject->spec, series->trials->examiner, scratch);
    run->only = NULL;
    EACH (const Refusal, refusal, scratch_refusals(scratch))
        refusals_add(run->refusals, refusal->kind, refusal->address);
    run->hides_failure =
        run->exit == 0 && run->counts.failed > MAX(series->check->counts.failed, 0);
}

Run *variant_try(const Series *series, Variant variant)
{
    Trials *trials = series->trials;
    const Run *check = series->check;
    Run *run = run_new(check->command, check->role, VIEW_SUBMITTED, &check->tree);
    g_autoptr(GError) problem = NULL;
    if (series_may_run(series, &problem)) {
        examiner_announce(trials->examiner, "running `%s` in a scratch tree", check->command);
        if (variant_build(trials, trials->scratch, variant, &problem))
            variant_execute(series, run, trials->scratch);
    }
    if (run->obstacle)
        trials->obstacle = run->obstacle;
    if (run->exit != UNKNOWN || (run->remark && !run->duration))
        return run;
    g_free(run->remark);
    g_autofree char *time = duration_text(run->duration);
    run->remark = problem          ? g_strdup(problem->message)
                  : run->timed_out ? g_strdup_printf("it timed out after %s", time)
                                   : g_strdup("it was stopped");
    return run;
}

const Run *variant_find(const Series *series, Variant variant)
{
    for (guint i = 0; i < series->tried->len; i++) {
        const Tried *tried = &g_array_index(series->tried, Tried, i);
        if (!((tried->variant.reverted ^ variant.reverted) & series->trials->present) &&
            tried->variant.broken == variant.broken && tried->scope == series->scope)
            return tried->run;
    }
    return NULL;
}

void series_keep(Series *series, Variant variant, Run *run)
{
    series->has_timed_out |= run->timed_out;
    const Tried tried = { variant, series->scope, run };
    g_array_append_val(series->tried, tried);
}

const Run *variant_run(Series *series, Variant variant)
{
    const Run *known = variant_find(series, variant);
    if (known)
        return known;
    Run *run = variant_try(series, variant);
    series_keep(series, variant, run);
    return run;
}
