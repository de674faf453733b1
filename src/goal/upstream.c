/* The baseline is worked out afresh from the outset at each claim, so undoing a pull moves it back.
 */
#include "goalctl/goal/lifecycle.h"

#include "goalctl/git/upstream.h"
#include "goalctl/ledger/upstream.h"

bool goal_follow_upstream(Workspace *workspace, Goal *goal, GError **error)
{
    Ledger *ledger = workspace->ledger;
    g_autoptr(GHashTable) tips = ledger_remote_tips(ledger, goal->id);
    if (!g_hash_table_size(tips))
        return ledger_ok(ledger, error);
    g_autoptr(Iteration) first = ledger_iteration(ledger, goal->id, 0, DETAIL_BRIEF);
    if (!ledger_ok(ledger, error) ||
        !lock_take(workspace, LOCK_STORE, LOCK_SHARED, GC_PATIENCE, error))
        return false;
    const Outset outset = { first->time, first->head, first->tree, tips };
    g_auto(UpstreamWork) work = upstream_work_find(workspace->store, &outset);
    const char *commits = work.commits->len ? work.commits->str : NULL,
               *doubt = work.doubt->len ? work.doubt->str : NULL;
    ledger_begin(ledger);
    ledger_set_upstream(ledger, goal, &work.tree, commits, doubt);
    goal->spec.base_tree = work.tree;
    return ledger_commit(ledger, error);
}
