/* From a complete goal to a commit with its note. Only the tree that was judged is committed. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/verify.h"

#include <string.h>

#define SUBJECT_COLUMNS 72

static char *commit_message(const Goal *goal)
{
    g_autofree char *objective = text_printable(goal->spec.objective),
                    *first = g_strndup(objective, strcspn(objective, "\n")),
                    *subject = text_summary(first + strspn(first, "# "), SUBJECT_COLUMNS);
    const char *body = g_str_has_suffix(first, subject) ? objective + strlen(first) : objective;
    return g_strdup_printf("%s\n\n%s\n", subject, body);
}

static bool commit(const Job *job, GError **error)
{
    Store *store = job->workspace->store;
    const Goal *goal = job->goal;
    const Branch *branch = goal->branch;
    g_auto(Snapshot) now = { 0 };
    if (!goal_snapshot(job->workspace, goal, &now, false, error))
        return false;
    g_autoptr(GError) problem = NULL;
    g_autofree char *message = commit_message(goal), *where = text_shell_word(branch->work_tree);
    if (object_id_equal(&now.tree, &goal->tree))
        return work_tree_commit(store, branch->name, now.skipped, message, &problem) ||
               failure(error, "its work is complete, and is kept in %s, but is not committed: %s",
                       where, problem->message);
    g_autofree char *uncommitted = store_uncommitted(store);
    return (!uncommitted && work_tree_is_on(store, branch->name)) ||
           failure(error,
                   "the files in %s are no longer those that were judged, so goalctl does not "
                   "commit them; commit what you want of them on %s, and run this again",
                   where, branch->name);
}

static bool add_note(const Job *job, const Commit *head, GError **error)
{
    g_auto(Export) result = { 0 };
    const ExportOptions options = { .revision = head->id.hex, .is_fresh = true };
    g_autoptr(GError) problem = NULL;
    return goal_export(job->workspace, job->goal, &options, &result, &problem) ||
           failure(error, "its work is committed, but the verdict is in no note: %s",
                   problem->message);
}

/* What is wrong with a result that has to stand; or NULL. */
static char *flaw_of(const Job *job, const Commit *head)
{
    const Goal *goal = job->goal;
    if (object_id_equal(&head->tree, &goal->tree))
        return NULL;
    g_autofree char *paths = workspace_uncommitted(job->workspace, &goal->tree);
    return g_strdup_printf("%s differs from what was judged in %s, so it has no note; check it out "
                           "and run `goalctl review --goal g%d --base %.12s`",
                           goal->branch->name, paths ? paths : "some files", goal->id,
                           goal->branch->start.hex);
}

static bool settle(const Job *job, GError **error)
{
    Goal *goal = job->goal;
    Branch *branch = goal->branch;
    Commit head;
    if (!commit(job, error) || !store_resolve(job->workspace->store, "HEAD", &head, error))
        return false;
    g_autofree char *flaw = flaw_of(job, &head), *left = NULL;
    bool needs_note = !flaw && !object_id_equal(&goal->tree, &goal->spec.base_tree);
    if ((needs_note && !add_note(job, &head, error)) || !goal_only_copy(goal, &left, error))
        return false;
    branch->result = head.id;
    branch->is_spent = !left;
    g_free(branch->left);
    branch->left = g_steal_pointer(&left);
    branch_set_problem(branch, flaw);
    return branch_save(job->workspace, goal, error);
}

bool backlog_finish(Job *job, GError **error)
{
    Goal *goal = job->goal;
    if (!goal->branch->is_spent && !settle(job, error))
        return false;
    g_autofree char *prefix = goal_prefix(&goal->spec);
    if (job->workspace)
        snapshot_forget(
            job->workspace->store,
            &(SnapshotOptions){ .exclude = goal->spec.settings.exclude, .prefix = prefix });
    g_clear_pointer(&job->workspace, workspace_close);
    if (goal->branch->is_spent && goal->branch->work_tree &&
        !goal_remove_work_tree(job->checkout, goal, error))
        return false;
    return !goal->branch->problem || failure(error, "%s", goal->branch->problem);
}
