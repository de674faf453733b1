/* Putting files back. All that can refuse comes first; then the files as they are become an
 * iteration, and only then are the staged files renamed into place. */
#include "goalctl/goal/lifecycle.h"
#include "goalctl/goal/mailbox.h"

#include "goalctl/base/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_PATIENCE (2 * SECOND)

typedef struct {
    Workspace *workspace;
    const Goal *goal;
    const Iteration *target;
    const Snapshot *now;
    GHashTable *ignored, *deleted; /* sets of paths */
} Job;

static char *on_disk(const Job *job, const char *path)
{
    return g_build_filename(job->goal->spec.root, path, NULL);
}

/* The first of its folders that is a file or a symlink, or NULL. */
static char *obstacle_above(const Job *job, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        g_autofree char *folder = g_strndup(path, (size_t)(slash - path)),
                        *full = on_disk(job, folder);
        struct stat status;
        if (lstat(full, &status) == 0 && !S_ISDIR(status.st_mode))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

static const char *reason_to_leave(const Job *job, const Change *change)
{
    Store *store = job->workspace->store;
    const char *path = change->path;
    g_autofree char *full = on_disk(job, path), *obstacle = obstacle_above(job, path);
    bool is_present = !obstacle && file_exists(full);
    if (skips_find(job->now->skipped, path) || skips_find(job->target->skipped, path))
        return "a snapshot skipped it";
    if (g_hash_table_contains(job->ignored, path))
        return "it is ignored, or was then";
    if ((change->kind != CHANGE_DELETED && !store_can_extract(store, &job->target->tree, path)) ||
        (change->kind != CHANGE_ADDED && !store_can_extract(store, &job->now->tree, path)))
        return "a snapshot does not hold its content";
    if (change->kind != CHANGE_ADDED && !is_present)
        return "it is not checked out";
    struct stat status;
    if (change->kind == CHANGE_ADDED && is_present && lstat(full, &status) == 0 &&
        !S_ISDIR(status.st_mode))
        return "something that no snapshot holds is in its place";
    return NULL;
}

/* Everything in the folder is about to be deleted, so that a file can take its place. */
static bool will_be_empty(const Job *job, const char *folder)
{
    g_autofree char *full = on_disk(job, folder);
    g_autoptr(GDir) listing =
        g_file_test(full, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(full, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_hash_table_contains(job->deleted, path) && !will_be_empty(job, path))
            return false;
    }
    return listing;
}

static bool can_finish(const Job *job, const Change *change, GError **error)
{
    g_autofree char *obstacle = obstacle_above(job, change->path),
                    *full = on_disk(job, obstacle ? obstacle : change->path);
    if (obstacle && !g_hash_table_contains(job->deleted, obstacle))
        return failure(error, "'%s' needs a folder where the file or symlink '%s' is", change->path,
                       obstacle);
    if (!obstacle && change->kind == CHANGE_ADDED && file_exists(full) &&
        !will_be_empty(job, change->path))
        return failure(error, "'%s' was a file, and is now a folder with files that would be lost",
                       change->path);
    do
        *strrchr(full, '/') = 0;
    while (!file_exists(full));
    return access(full, W_OK | X_OK) == 0 || system_failure(error, "cannot write in '%s'", full);
}

static bool add_ignored(GHashTable *set, GPtrArray *paths)
{
    for (guint i = 0; paths && i < paths->len; i++)
        g_hash_table_add(set, g_strdup(paths->pdata[i]));
    if (paths)
        g_ptr_array_unref(paths);
    return paths;
}

/* git says nothing of a path beyond a symlink, so those go by the target's rules only. */
static bool find_ignored(const Job *job, const GPtrArray *differences, GError **error)
{
    Store *store = job->workspace->store;
    g_autoptr(GPtrArray) all = changes_paths(differences), reachable = g_ptr_array_new();
    EACH (char, path, all) {
        g_autofree char *obstacle = obstacle_above(job, path);
        if (!obstacle && !skips_find(job->now->skipped, path))
            g_ptr_array_add(reachable, path);
    }
    return add_ignored(job->ignored, ignore_check(store, reachable, error)) &&
           add_ignored(job->ignored, ignore_check_in(store, &job->target->tree, all, error));
}

/* No snapshot tells whether these differ. Where `only` matches no change, it may have meant a path
 * inside one of them. */
static void name_unseen(const Job *job, const Pathspec *only, Restoration *result)
{
    if (!result->changes->len && !result->left->len)
        only = NULL;
    const GPtrArray *lists[] = { job->now->skipped, job->target->skipped };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        EACH (const Skip, skip, lists[i])
            if ((!only || pathspec_matches(only, skip->path)) &&
                !skips_find(result->left, skip->path))
                skips_add(result->left, skip->path, skip->why);
    EACH (const char, path, job->now->ignored)
        if ((!only || pathspec_matches(only, path)) && !skips_find(result->left, path) &&
            !strstr(path, AGENT_FOLDER "/"))
            g_ptr_array_add(result->ignored, g_strdup(path));
}

static bool make_plan(const Job *job, const Pathspec *only, Restoration *result, GError **error)
{
    g_autoptr(GPtrArray) differences =
        diff_trees(job->workspace->store, &job->now->tree, &job->target->tree, DIFF_PATHS, error);
    if (!differences || !find_ignored(job, differences, error))
        return false;
    EACH (const Change, change, differences) {
        if (only && !pathspec_matches(only, change->path))
            continue;
        const char *reason = reason_to_leave(job, change);
        if (reason)
            skips_add(result->left, change->path, reason);
        else
            changes_add(result->changes, change->kind, change->path, change->path);
        if (!reason && change->kind == CHANGE_DELETED)
            g_hash_table_add(job->deleted, g_strdup(change->path));
    }
    name_unseen(job, only, result);
    EACH (const Change, change, result->changes)
        if (!can_finish(job, change, error))
            return false;
    return true;
}

/* A file keeps its permissions, since git records only whether it is executable. */
static bool stage(const Job *job, const char *path, const char *staged, GError **error)
{
    if (!store_extract(job->workspace->store, &job->target->tree, path, staged, error))
        return false;
    g_autofree char *full = on_disk(job, path);
    struct stat old, new;
    if (lstat(full, &old) == 0 && lstat(staged, &new) == 0 && S_ISREG(old.st_mode) &&
        S_ISREG(new.st_mode) && !((old.st_mode ^ new.st_mode) & S_IXUSR))
        chmod(staged, old.st_mode & 0777);
    return true;
}

static bool remove_file(const Job *job, const char *path, GError **error)
{
    g_autofree char *full = on_disk(job, path);
    if (unlink(full) < 0)
        return system_failure(error, "cannot remove '%s'", path);
    do
        *strrchr(full, '/') = 0;
    while (!path_is_within(job->workspace->place->dir, full) && rmdir(full) == 0);
    return true;
}

static bool move_into_place(const Job *job, const char *path, const char *staged, GError **error)
{
    g_autofree char *full = on_disk(job, path), *folder = g_path_get_dirname(full);
    struct stat status;
    if (lstat(full, &status) == 0 && S_ISDIR(status.st_mode))
        folder_remove(full); /* only empty folders are left in it */
    return folder_make(folder, 0777, error) &&
           (rename(staged, full) == 0 || system_failure(error, "cannot write '%s'", path));
}

static bool carry_out(const Job *job, Goal *goal, Restoration *result, GError **error)
{
    Workspace *workspace = job->workspace;
    g_autofree char *own_folder = goal_file(goal, "");
    g_autoptr(TempFolder) scratch =
        mailbox_prepare(goal, error) ? temp_folder_new(own_folder, error) : NULL;
    g_autoptr(Iteration) undo =
        scratch ? iteration_begin(workspace, goal, ITERATION_RESTORE, job->now, error) : NULL;
    if (!undo)
        return false;
    g_autoptr(GPtrArray) staged = strings_new();
    EACH (const Change, change, result->changes) {
        strings_addf(staged, "%s/%u", scratch, staged->len);
        if (change->kind != CHANGE_DELETED &&
            !stage(job, change->path, staged->pdata[staged->len - 1], error))
            return false;
    }
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    ledger_add_iteration(workspace->ledger, goal->id, undo);
    goal_interrupt(workspace, goal); /* gc goes by activity, and the undo may be the only copy */
    if (!workspace_commit(workspace, error))
        return false;
    result->undo = undo->n;

    EACH (const Change, change, result->changes)
        if (change->kind == CHANGE_DELETED && !remove_file(job, change->path, error))
            return false;
    for (guint i = 0; i < staged->len; i++) {
        const Change *change = result->changes->pdata[i];
        if (change->kind != CHANGE_DELETED &&
            !move_into_place(job, change->path, staged->pdata[i], error))
            return false;
    }
    return true;
}

bool goal_restore(Workspace *workspace, Goal *goal, int n, const Pathspec *only, bool dry_run,
                  Restoration *result, GError **error)
{
    *result = (Restoration){ changes_new(), skips_new(), strings_new(), UNKNOWN };
    if (!goal_is_here(workspace, goal, error))
        return false;
    g_auto(Snapshot) now = { 0 };
    if (!lock_take(workspace, goal->id, LOCK_EXCLUSIVE, LOCK_PATIENCE, error) ||
        !goal_has_snapshots(goal, error) || !goal_snapshot(workspace, goal, &now, true, error))
        return false;
    ledger_refresh(workspace->ledger, goal);
    g_autoptr(Iteration) target = ledger_iteration(workspace->ledger, goal->id, n, DETAIL_BRIEF);
    g_autoptr(GHashTable) ignored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) deleted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Job job = { workspace, goal, target, &now, ignored, deleted };
    return ledger_ok(workspace->ledger, error) && make_plan(&job, only, result, error) &&
           (dry_run || !result->changes->len || carry_out(&job, goal, result, error));
}

void restoration_clear(Restoration *restoration)
{
    g_clear_pointer(&restoration->changes, g_ptr_array_unref);
    g_clear_pointer(&restoration->left, g_ptr_array_unref);
    g_clear_pointer(&restoration->ignored, g_ptr_array_unref);
}
