/* A goal may wait long for its first session, and what is done meanwhile is not its work. */
#include "goalctl/goal/lifecycle.h"

#include "goalctl/evidence.h"
#include "goalctl/git/commits.h"
#include "goalctl/git/upstream.h"
#include "goalctl/ledger/adoption.h"
#include "goalctl/ledger/upstream.h"

#define PATIENCE MINUTE

/* The rest of a baseline can be read only from the work tree, so only while that is the same. */
static bool record(Workspace *workspace, Goal *goal, const Iteration *baseline,
                   const Snapshot *snapshot, GError **error)
{
    Ledger *ledger = workspace->ledger;
    bool is_present = object_id_equal(&baseline->tree, &snapshot->tree);
    g_autofree char *ignore_rules =
        is_present ? ignore_rules_capture(workspace->store, snapshot, error) : NULL;
    if (is_present && !ignore_rules)
        return false;
    g_autoptr(GBytes) dependencies =
        is_present ? dependencies_capture(&goal->spec, workspace->store, snapshot) : NULL;
    g_autoptr(GHashTable) remote_tips = is_present ? store_remote_tips(workspace->store) : NULL;
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    ledger_replace_baseline(ledger, goal->id, baseline);
    ledger_see(ledger, goal->id, baseline->tree.hex);
    if (is_present) {
        ledger_reset_surroundings(ledger, goal->id, ignore_rules);
        ledger_add_dependencies(ledger, goal->id, dependencies);
        ledger_add_remote_tips(ledger, goal->id, remote_tips);
    }
    goal->spec.base_tree = baseline->tree;
    ledger_refresh(ledger, goal);
    return workspace_commit(workspace, error);
}

/* The new baseline is `handover`, or the work tree if that is NULL. */
static bool renew(Workspace *workspace, Goal *goal, const Iteration *handover, GError **error)
{
    g_auto(Snapshot) snapshot = { 0 };
    if (handover)
        goal->spec.base_head = handover->head;
    if ((!handover && !store_head(workspace->store, &goal->spec.base_head, error)) ||
        !store_set_anchor(workspace->store, goal->id, &goal->spec.base_head, error) ||
        !goal_snapshot(workspace, goal, &snapshot, true, error))
        return false;
    const Iteration present = { .time = clock_now(),
                                .tree = snapshot.tree,
                                .head = goal->spec.base_head,
                                .skipped = snapshot.skipped };
    return record(workspace, goal, handover ? handover : &present, &snapshot, error);
}

bool goal_take_baseline(Workspace *workspace, Goal *goal, GError **error)
{
    return renew(workspace, goal, NULL, error);
}

bool goal_renew_baseline(Workspace *workspace, Goal *goal, Adopter adopter, GError **error)
{
    Ledger *ledger = workspace->ledger;
    if (goal->spec.settings.base || ledger_was_adopted(ledger, goal->id))
        return ledger_ok(ledger, error);
    g_autoptr(Iteration) handover =
        adopter == ADOPTER_AT_WORK ? ledger_last_of_others(ledger, goal->id) : NULL;
    if (adopter == ADOPTER_AT_WORK && !handover)
        return ledger_ok(ledger, error);
    if (!lock_take(workspace, goal->id, LOCK_EXCLUSIVE, PATIENCE, error))
        return false;
    bool ok = ledger_was_adopted(ledger, goal->id) || renew(workspace, goal, handover, error);
    lock_release(workspace, goal->id);
    return ok;
}
