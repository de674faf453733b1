#include "work_trees.h"

#include "goalctl/base/text.h"
#include "internal.h"

static GPtrArray *goals_elsewhere(Workspace *workspace)
{
    const char *common_dir = workspace->place->common_dir;
    g_autofree char *linked = common_dir ? g_build_filename(common_dir, "worktrees", NULL) : NULL;
    return workspace->ledger && linked && file_exists(linked)
               ? ledger_goals(workspace->ledger, GOALS_LIVE_ELSEWHERE)
               : goals_new();
}

void work_trees_add_folders(Workspace *workspace, const Event *event, GPtrArray *folders)
{
    g_autoptr(GPtrArray) goals = goals_elsewhere(workspace);
    EACH (const Goal, goal, goals)
        if (owner_is_session(&goal->owner, event) && !strings_contain(folders, goal->spec.root))
            g_ptr_array_add(folders, g_strdup(goal->spec.root));
}

static char *describe(const Goal *goal, const char *root)
{
    return g_strdup_printf(
        "g%d judges only the files in '%s', and sees nothing that is done in the "
        "work tree '%s'",
        goal->id, goal->spec.root, root);
}

char *work_trees_remark(const Workspace *workspace, const Goal *goal, const Event *event)
{
    const Place *home = workspace->place;
    g_autoptr(Place) place = place_find(event->workdir ? event->workdir : event->dir, NULL);
    if (!place || g_str_equal(place->root, home->root) ||
        !g_str_equal(place->state_dir, home->state_dir))
        return NULL;
    /* With --dir, the user has sent the session there on purpose. */
    g_autoptr(GPtrArray) named = session_other_folders(event);
    return strings_contain(named, goal->spec.root) ? NULL : describe(goal, place->root);
}

bool goal_check_work_tree(Workspace *workspace, const Goal *goal, GError **error)
{
    g_autoptr(GPtrArray) others = goal ? goals_new() : goals_elsewhere(workspace);
    EACH (const Goal, other, others)
        if (goal_is_active(other))
            goal = other;
    if (!goal || g_str_equal(goal->spec.root, workspace->place->root))
        return true;
    g_autofree char *fact = describe(goal, workspace->place->root);
    return failure(
        error, "no claim was made: %s. Merge or copy the work into the first, and claim from there",
        fact);
}
