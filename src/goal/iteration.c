#include "goalctl/goal/lifecycle.h"

#include "goalctl/git/commits.h"
#include "goalctl/goal/pack.h"

Iteration *iteration_begin(Workspace *workspace, const Goal *goal, IterationKind kind,
                           const Snapshot *snapshot, GError **error)
{
    bool is_baseline = kind == ITERATION_BASELINE;
    g_autoptr(Iteration) iteration = iteration_new(is_baseline ? 0 : goal->iterations + 1, kind);
    iteration->time = clock_now();
    iteration->tree = snapshot->tree;
    iteration->head = goal->spec.base_head;
    iteration->is_shared = goal->is_shared && others_are_at_work(workspace, goal);
    EACH (const Skip, skip, snapshot->skipped)
        skips_add(iteration->skipped, skip->path, skip->why);
    if (is_baseline)
        return g_steal_pointer(&iteration);
    packing_on_iteration(workspace, goal);
    GPtrArray *changes =
        diff_trees(workspace->store, &goal->tree, &snapshot->tree, DIFF_COUNTS, error);
    if (!changes)
        return NULL;
    g_ptr_array_extend_and_steal(iteration->changes, changes);
    return store_head(workspace->store, &iteration->head, error) ? g_steal_pointer(&iteration)
                                                                 : NULL;
}

Iteration *iteration_take(Workspace *workspace, const Goal *goal, GError **error)
{
    g_auto(Snapshot) snapshot = { 0 };
    return goal_snapshot(workspace, goal, &snapshot, false, error)
               ? iteration_begin(workspace, goal, ITERATION_STOP, &snapshot, error)
               : NULL;
}
