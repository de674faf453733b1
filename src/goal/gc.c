/* The ledger gives a goal up first, so a gc that is cut short leaves only garbage for the next. */
#include "goalctl/goal/lifecycle.h"

#include "goalctl/base/text.h"
#include "goalctl/git/commits.h"
#include "goalctl/scratch.h"

#define LOCK_PATIENCE (5 * SECOND)

static bool release(Workspace *workspace, const GPtrArray *freed, const GPtrArray *all,
                    GError **error)
{
    ledger_begin_durable(workspace->ledger);
    EACH (Goal, goal, freed) {
        ledger_drop_bulk(workspace->ledger, goal->id);
        goal->is_collected = true;
    }
    if (!ledger_commit(workspace->ledger, error))
        return false;
    EACH (const Goal, goal, all)
        if (goal->is_collected &&
            !store_set_anchor(workspace->store, goal->id, &(ObjectId){ "" }, error))
            return false;
    return true;
}

bool workspace_collect(Workspace *workspace, Millis age, bool dry_run, Collection *result,
                       GError **error)
{
    Ledger *ledger = workspace->ledger;
    *result = (Collection){ .goals = goals_new() };
    if (!file_exists(workspace->place->state_dir))
        return true;
    if (!dry_run)
        scratch_sweep();
    if (!dry_run && !lock_take(workspace, LOCK_STORE, LOCK_EXCLUSIVE, LOCK_PATIENCE, error))
        return false;
    /* A first goal may have been started since the workspace was opened. */
    if (!ledger && ledger_exists(workspace->place) &&
        !(ledger = workspace->ledger = ledger_open(workspace->place, LEDGER_WRITE, error)))
        return false;
    g_autoptr(GPtrArray) all = ledger ? ledger_goals(ledger, GOALS_EVERYWHERE) : goals_new(),
                         trees = strings_new();
    EACH (Goal, goal, all) {
        if (goal->is_collected)
            continue;
        bool has_work_tree = goal->branch && goal->branch->work_tree;
        if (state_is_live(goal->standing.state) || has_work_tree ||
            clock_now() - goal->activity.time < age) {
            g_ptr_array_extend_and_steal(trees, ledger_trees(ledger, goal->id));
        } else {
            g_ptr_array_add(result->goals, goal_ref(goal));
            result->bytes += ledger_bulk_size(ledger, goal->id);
        }
    }
    if (ledger &&
        (!ledger_ok(ledger, error) || (!dry_run && !release(workspace, result->goals, all, error))))
        return false;
    if (!store_prune(workspace->store, trees, dry_run, &result->bytes, error))
        return false;
    if (dry_run || !result->goals->len)
        return true;
    ledger_compact(ledger);
    return ledger_ok(ledger, error);
}

void collection_clear(Collection *collection)
{
    g_clear_pointer(&collection->goals, g_ptr_array_unref);
}
