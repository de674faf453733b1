#include "goalctl/goal/lifecycle.h"

#include "goalctl/base/boundary.h"
#include "goalctl/git/commits.h"
#include "goalctl/goal/pack.h"

#include <unistd.h>

#define START_PATIENCE (5 * MINUTE) /* another start may be taking a first snapshot */

static Workspace *workspace_new(const char *dir, GError **error)
{
    Place *place = place_find(dir, error);
    if (!place)
        return NULL;
    Workspace *workspace = g_new(Workspace, 1);
    *workspace =
        (Workspace){ .place = place, .store = store_new(place), .locks = -1, .ended = goals_new() };
    return workspace;
}

static char *secrets_memo(const Place *place, const char *root)
{
    return g_strdup_printf("%s/secret-files/%08x", place->state_dir, g_str_hash(root));
}

static void learn_secrets(const Place *place, LedgerAccess access)
{
    g_autofree char *memo = secrets_memo(place, place->root);
    boundary_add_folder(place->root, access == LEDGER_WRITE ? memo : NULL);
}

void workspace_forget_work_tree(const Workspace *workspace, const char *root)
{
    g_autofree char *memo = secrets_memo(workspace->place, root);
    boundary_remove_folder(root);
    unlink(memo);
}

Workspace *workspace_open(const char *dir, LedgerAccess access, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_new(dir, error);
    if (workspace && ledger_exists(workspace->place) &&
        !(workspace->ledger = ledger_open(workspace->place, access, error)))
        return NULL;
    if (workspace && workspace->ledger)
        learn_secrets(workspace->place, access);
    return g_steal_pointer(&workspace);
}

Workspace *workspace_find(const char *dir, LedgerAccess access, GError **error)
{
    g_autoptr(Workspace) nearest = workspace_open(dir, access, error);
    if (!nearest || nearest->ledger)
        return g_steal_pointer(&nearest);
    g_autofree char *parent = g_path_get_dirname(nearest->place->root);
    if (!nearest->place->git_dir || place_is_too_wide(parent))
        return g_steal_pointer(&nearest);
    g_autoptr(Workspace) outer = workspace_find(parent, access, NULL);
    return outer && outer->ledger ? g_steal_pointer(&outer) : g_steal_pointer(&nearest);
}

Workspace *workspace_create(const char *dir, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_new(dir, error);
    if (!workspace)
        return NULL;
    const Place *place = workspace->place;
    if (place_is_too_wide(place->root)) {
        failure(error,
                "no goal can start in '%s', which is too wide to snapshot; work in a project's "
                "folder, or name one with --dir",
                place->root);
        return NULL;
    }
    learn_secrets(place, LEDGER_WRITE);
    bool ok = folder_make(place->state_dir, 0700, error) &&
              lock_take(workspace, LOCK_START, LOCK_EXCLUSIVE, START_PATIENCE, error) &&
              (ledger_exists(place) || ledger_create(place, error)) &&
              (workspace->ledger = ledger_open(place, LEDGER_WRITE, error));
    return ok ? g_steal_pointer(&workspace) : NULL;
}

void workspace_close(Workspace *workspace)
{
    if (!workspace)
        return;
    ledger_close(workspace->ledger);
    fd_close(&workspace->locks);
    if (workspace->has_ended_goal)
        packing_on_ending(workspace);
    store_free(workspace->store);
    g_ptr_array_unref(workspace->ended);
    place_free(workspace->place);
    g_free(workspace);
}

/* The store's lock is kept until the workspace closes: no ledger row protects the new tree yet. */
bool goal_snapshot(Workspace *workspace, const Goal *goal, Snapshot *snapshot, bool takes_inventory,
                   GError **error)
{
    g_autofree char *prefix = goal_prefix(&goal->spec);
    const SnapshotOptions options = { goal->spec.base_head, goal->spec.settings.exclude, prefix,
                                      takes_inventory };
    return lock_take(workspace, LOCK_STORE, LOCK_SHARED, GC_PATIENCE, error) &&
           snapshot_take(snapshot, workspace->store, &options, error);
}

bool workspace_snapshot(Workspace *workspace, Snapshot *snapshot, GPtrArray *warnings,
                        GError **error)
{
    const Place *place = workspace->place;
    if (place_is_too_wide(place->root))
        return failure(error, "'%s' is too wide to snapshot; work in a project's folder",
                       place->root);
    g_autoptr(GPtrArray) live =
        workspace->ledger ? ledger_goals(workspace->ledger, GOALS_LIVE) : goals_new();
    if (live->len)
        return goal_snapshot(workspace, live->pdata[live->len - 1], snapshot, false, error);
    g_autoptr(Goal) pretend = goal_new();
    pretend->spec.root = g_strdup(place->root);
    pretend->spec.dir = g_strdup(place->root);
    const SettingsSources sources = { .environment = true,
                                      .project_dir = place->root,
                                      .project_root = place->root };
    return settings_load(&pretend->spec.settings, &sources, warnings, error) &&
           folder_make(place->state_dir, 0700, error) &&
           store_head(workspace->store, &pretend->spec.base_head, error) &&
           goal_snapshot(workspace, pretend, snapshot, false, error);
}

bool goal_is_here(const Workspace *workspace, const Goal *goal, GError **error)
{
    if (goal->branch && goal->branch->is_spent && *goal->branch->result.hex)
        return failure(error, "the work tree of g%d is removed; its work is on the branch %s",
                       goal->id, goal->branch->name);
    return g_str_equal(goal->spec.root, workspace->place->root) ||
           failure(error, "g%d belongs to another work tree, '%s'; do this from there", goal->id,
                   goal->spec.root);
}

bool goal_has_snapshots(const Goal *goal, GError **error)
{
    return !goal->is_collected ||
           failure(error, "`goalctl gc` has freed the snapshots of g%d", goal->id);
}
