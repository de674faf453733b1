/* A work tree goes only if all of its work is in a commit. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/git/checkouts.h"
#include "goalctl/toolchain.h"

#include <string.h>

#define MAX_NAMED 5

bool goal_only_copy(const Goal *goal, char **what, GError **error)
{
    const Branch *branch = goal->branch;
    *what = NULL;
    if (branch->is_spent || !file_exists(branch->work_tree))
        return true;
    g_autoptr(Workspace) own = workspace_open(branch->work_tree, LEDGER_READ, error);
    if (!own)
        return false;
    if (!own->ledger || !g_str_equal(own->place->root, branch->work_tree)) {
        *what = g_strdup("files of which git knows nothing");
        return true;
    }
    g_autoptr(GPtrArray) live = ledger_goals(own->ledger, GOALS_LIVE);
    if (live->len)
        *what = g_strdup_printf("the live goal g%d", ((Goal *)live->pdata[0])->id);
    return ledger_ok(own->ledger, error) &&
           (*what || work_tree_only_copy(own->store, &branch->start, what, error));
}

bool goal_remove_work_tree(Workspace *workspace, Goal *goal, GError **error)
{
    Branch *branch = goal->branch;
    g_autofree char *cache = g_strconcat(branch->work_tree, ".cache", NULL);
    if (!branch->is_spent) {
        branch->is_spent = true;
        if (!branch_save(workspace, goal, error))
            return false;
    }
    if (!work_tree_remove(workspace->store, branch->work_tree, error))
        return false;
    workspace_forget_work_tree(workspace, branch->work_tree);
    folder_remove(cache);
    if (file_exists(cache))
        return failure(error, "cannot remove '%s'", cache);
    ObjectId tip = branch->result;
    if (!*tip.hex) {
        branch_delete(workspace->store, branch->name, &branch->start);
        if (!branch_tip(workspace->store, branch->name, &tip, error))
            return false;
    }
    if (!*tip.hex)
        g_clear_pointer(&branch->name, g_free);
    g_clear_pointer(&branch->work_tree, g_free);
    return branch_save(workspace, goal, error);
}

/* Unfinished work may lie where git ignores it. What the checkout has too was copied from there. */
static bool find_new_ignored(const Workspace *checkout, const Branch *branch, char **what,
                             GError **error)
{
    if (branch->is_spent || !file_exists(branch->work_tree))
        return true;
    g_autoptr(GPtrArray) ignored = checkout_ignored(branch->work_tree, error),
                         found = strings_new();
    if (!ignored)
        return false;
    EACH (const char, entry, ignored) {
        g_autofree char *path = g_strndup(entry,
                                          strlen(entry) - (g_str_has_suffix(entry, "/") ? 1 : 0)),
                        *original = g_build_filename(checkout->place->root, path, NULL);
        if (!file_exists(original) &&
            !pattern_matches("(?:\\A|/)\\.devin(?:/goal(?:/|\\z)|\\z)", path) &&
            !folder_is_cache(branch->work_tree, path))
            g_ptr_array_add(found, g_strdup(entry));
    }
    *what = found->len ? strings_summary(found, MAX_NAMED) : NULL;
    return true;
}

static bool sweep_one(Workspace *workspace, Goal *goal, bool dry_run, Sweep *sweep, GError **error)
{
    const Branch *branch = goal->branch;
    bool is_over = goal_is_wound_up(goal);
    if (!is_over ||
        (goal->owner.session && !owner_is_gone(&goal->owner) && goal->owner.process.pid))
        return true;
    g_autofree char *what = NULL, *path = text_shell_word(branch->work_tree);
    /* One that never began may be half made, and holds nobody's work. */
    bool has_begun = !g_str_equal(goal->spec.base_tree.hex, EMPTY_TREE);
    if (has_begun && !goal_only_copy(goal, &what, error))
        return false;
    if (has_begun && !what && !*branch->result.hex &&
        !find_new_ignored(workspace, branch, &what, error))
        return false;
    if (path_is_within(workspace->place->root, branch->work_tree))
        strings_addf(sweep->kept, "The work tree of g%d is kept, since this runs in it.", goal->id);
    else if (what)
        strings_addf(sweep->kept,
                     "The work tree of g%d is kept, since only it has %s. To drop that, run `git "
                     "worktree remove --force %s`.",
                     goal->id, what, path);
    else
        g_ptr_array_add(sweep->removed, g_strdup(branch->work_tree));
    return dry_run || !strings_contain(sweep->removed, branch->work_tree) ||
           goal_remove_work_tree(workspace, goal, error);
}

bool backlog_sweep(Workspace *workspace, bool dry_run, Sweep *sweep, GError **error)
{
    *sweep = (Sweep){ strings_new(), strings_new() };
    for (int after = 0; workspace->ledger;) {
        g_autoptr(Goal) goal = ledger_next_with_work_tree(workspace->ledger, after);
        if (!goal)
            return ledger_ok(workspace->ledger, error);
        if (!sweep_one(workspace, goal, dry_run, sweep, error))
            return false;
        after = goal->id;
    }
    return true;
}

void sweep_clear(Sweep *sweep)
{
    g_clear_pointer(&sweep->removed, g_ptr_array_unref);
    g_clear_pointer(&sweep->kept, g_ptr_array_unref);
}
