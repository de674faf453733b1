/* A rerun sees the work tree through a throw-away overlay, with some files swapped for the
 * baseline's. The swap is staged in a scratch folder: a list to remove, and files to copy in. */
#include "internal.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    const Lab *lab;
    const ObjectId *tree;
    TempFolder *scratch;
    GString *removals;
    Millis mtime;
} Swap;

static void swap_clear(Swap *swap)
{
    temp_folder_free(swap->scratch);
    g_string_free(swap->removals, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Swap, swap_clear)

static void plan_removal(Swap *swap, const char *path)
{
    g_string_append_len(swap->removals, path, (gssize)strlen(path) + 1);
}

/* With `text` NULL, the baseline's own file. */
static bool plan_copy(Swap *swap, const char *path, const char *text, GError **error)
{
    const Lab *lab = swap->lab;
    if (!text && !store_can_extract(lab->store, &lab->spec->base_tree, path))
        return failure(error, "the snapshot cannot give back '%s'", path);
    g_autofree char *staged = g_build_filename(swap->scratch, "files", path, NULL);
    plan_removal(swap, path);
    if (!(text ? file_write(staged, text, 0666, error)
               : store_extract(lab->store, &lab->spec->base_tree, path, staged, error)))
        return false;
    const struct timespec times[] = { { .tv_sec = swap->mtime / SECOND },
                                      { .tv_sec = swap->mtime / SECOND } };
    return utimensat(AT_FDCWD, staged, times, AT_SYMLINK_NOFOLLOW) == 0 ||
           system_failure(error, "cannot stage '%s'", path);
}

static bool plan_revert(Swap *swap, const Change *change, GError **error)
{
    if (change->kind != CHANGE_DELETED)
        plan_removal(swap, change->path);
    return change->kind == CHANGE_ADDED || plan_copy(swap, change->old_path, NULL, error);
}

/* The new code of a Rust file, followed by its old test module. */
static bool plan_splice(Swap *swap, const Change *change, GError **error)
{
    const Lab *lab = swap->lab;
    g_autofree char *old = store_text(lab->store, &lab->spec->base_tree, change->old_path);
    g_autofree char *new = store_text(lab->store, swap->tree, change->path);
    if (!old || !new)
        return true;
    new[inline_tests_offset(new)] = 0;
    g_autofree char *spliced = g_strconcat(new, "\n", old + inline_tests_offset(old), NULL);
    return plan_copy(swap, change->path, spliced, error);
}

static bool decides_how_tests_run(const Change *change, const GoalSpec *spec)
{
    ConfigKind kind = config_kind_of(change->old_path, spec);
    return kind == CONFIG_RUNNER || (kind == CONFIG_BUILD && change->kind != CHANGE_ADDED);
}

static bool plan_change(Swap *swap, RunView view, const Change *change, GError **error)
{
    const GoalSpec *spec = swap->lab->spec;
    if (view == VIEW_BASELINE || path_is_test(change->old_path) ||
        decides_how_tests_run(change, spec))
        return plan_revert(swap, change, error);
    return !change_edits_tests(swap->lab->store, &spec->base_tree, swap->tree, change) ||
           plan_splice(swap, change, error);
}

static bool plan(Swap *swap, RunView view, const GPtrArray *changes, GError **error)
{
    const Lab *lab = swap->lab;
    if (lab->spec->settings.no_sandbox)
        return failure(error, "a rerun needs the sandbox, and the goal has --no-sandbox");
    if (!(swap->scratch = temp_folder_new(NULL, error)))
        return false;
    if (path_is_within(swap->scratch, lab->place->root))
        return failure(error, "the temporary folder is inside the work tree");
    EACH (const Change, change, changes)
        if (!plan_change(swap, view, change, error))
            return false;
    g_autofree char *files = g_build_filename(swap->scratch, "files", NULL),
                    *list = g_build_filename(swap->scratch, "removals", NULL);
    return folder_make(files, 0777, error) &&
           g_file_set_contents_full(list, swap->removals->str, (gssize)swap->removals->len,
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static void execute(const Swap *swap, Run *run)
{
    const Lab *lab = swap->lab;
    const Place *place = lab->place;
    const GPtrArray *globs = lab->spec->settings.junit;
    g_autofree char *root = g_shell_quote(place->root), *scratch = g_shell_quote(swap->scratch),
                    *command = g_shell_quote(run->command);
    g_autofree char *prelude = g_strdup_printf(
        "(cd %s && xargs -0r rm -rf -- <%s/removals && cp -R --preserve=timestamps %s/files/. .)",
        root, scratch, scratch);
    /* Reports would vanish with the overlay, so they are copied out. */
    g_autofree char *keeping_reports =
        g_strdup_printf("/bin/sh -c %s; status=$?; cd %s && find . -type f -name '*.xml' -newer "
                        "%s/removals -exec cp --parents -t %s/reports {} +; exit $status",
                        command, root, scratch, scratch);
    g_autofree char *reports = g_build_filename(swap->scratch, "reports", NULL);
    g_autofree char *prefix = goal_prefix(lab->spec),
                    *reports_dir = g_build_filename(reports, prefix, NULL);
    folder_make(reports, 0777, NULL);
    const char *git = place->common_dir && !path_is_within(place->common_dir, place->root)
                          ? place->common_dir
                          : NULL;
    const char *const *overlay =
        LIST("--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev", "--bind", swap->scratch,
             swap->scratch, "--setenv", "TMPDIR", swap->scratch, "--overlay-src", place->root,
             "--tmp-overlay", place->root, git ? "--overlay-src" : NULL, git, "--tmp-overlay", git);
    g_autofree char *line =
        g_strconcat(prelude, " || exit 127\n", globs->len ? keeping_reports : run->command, NULL);
    if (lab_execute(lab, run, line, overlay))
        reports_read(run, reports_dir, globs, NULL, lab->masker);
}

static Run *rerun(const Lab *lab, const Run *check, RunView view, const GPtrArray *changes)
{
    Run *run = run_new(check->command, check->role, view,
                       view == VIEW_BASELINE ? &lab->spec->base_tree : &check->tree);
    /* Build tools and bytecode caches compare whole seconds, so the swapped files get the next. */
    g_auto(Swap) swap = { .lab = lab,
                          .tree = &check->tree,
                          .removals = g_string_new(NULL),
                          .mtime = clock_now() + SECOND };
    g_autoptr(GError) problem = NULL;
    if (lab->deadline - clock_steady() < check->duration)
        run->remark = g_strdup("the hook's time would not allow it");
    else if (!plan(&swap, view, changes, &problem))
        run->remark = g_strdup(problem->message);
    else
        execute(&swap, run);
    if (run_failed_to_load(run)) {
        g_free(run->remark);
        run->remark = g_strdup_printf("its tests could not be loaded; exit %d", run->exit);
        run->exit = UNKNOWN;
        run->counts = (Counts){ UNKNOWN, UNKNOWN, UNKNOWN };
        g_ptr_array_set_size(run->failing, 0);
    }
    return run;
}

static bool is_wanted(const Lab *lab)
{
    return !lab->watch->is_cancelled(lab->watch->data);
}

void reruns_add(const Lab *lab, Iteration *iteration, const GPtrArray *changes,
                const EarlierRuns *earlier)
{
    const GoalSpec *spec = lab->spec;
    bool tests_changed = false, tests_added = false;
    EACH (const Change, change, changes) {
        tests_changed = tests_changed || decides_how_tests_run(change, spec) ||
                        change_edits_tests(lab->store, &spec->base_tree, &iteration->tree, change);
        tests_added = tests_added || (change->kind == CHANGE_ADDED && path_is_test(change->path));
    }
    /* Changed tests come first, since they matter more if time is short. */
    GPtrArray *reruns = runs_new();
    EACH (const Run, check, iteration->runs)
        if (tests_changed && run_passed(check, spec->settings.allow_failing) && is_wanted(lab))
            g_ptr_array_add(reruns, rerun(lab, check, VIEW_OLD_TESTS, changes));
    EACH (const Run, check, iteration->runs) {
        if (check->exit != UNKNOWN && !baseline_of(check, reruns, spec, earlier) && is_wanted(lab))
            g_ptr_array_add(reruns, rerun(lab, check, VIEW_BASELINE, changes));
        /* A new test file can patch what old tests see, which pays only if one of them failed. */
        const Run *baseline = baseline_of(check, reruns, spec, earlier);
        if (!tests_changed && tests_added && baseline && baseline->failing->len &&
            run_passed(check, spec->settings.allow_failing) && is_wanted(lab))
            g_ptr_array_add(reruns, rerun(lab, check, VIEW_OLD_TESTS, changes));
    }
    g_ptr_array_extend_and_steal(iteration->runs, reruns);
}
