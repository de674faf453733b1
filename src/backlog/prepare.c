/* From a queued goal to an active one in its own work tree. While it is queued no agent has been
 * there, so whatever an earlier try left is thrown away. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/evidence.h"

#include <string.h>

static bool choose_start(Workspace *checkout, const Goal *goal, Millis since, GPtrArray *warnings,
                         GError **error)
{
    Branch *branch = goal->branch;
    g_autoptr(Goal) last = branch->is_of_queue
                               ? ledger_last_committed(checkout->ledger, MIN(since, goal->created))
                               : NULL;
    ObjectId head, tip = { "" };
    if (!ledger_ok(checkout->ledger, error) || !store_head(checkout->store, &head, error) ||
        (last && !branch_tip(checkout->store, last->branch->name, &tip, error)))
        return false;
    /* The user may have merged that branch since, or deleted it. */
    bool has_tip = last && *tip.hex && !object_id_equal(&tip, &head);
    bool is_ahead = has_tip && store_is_ancestor(checkout->store, &head, &tip);
    bool goes_on = is_ahead || (has_tip && !store_is_ancestor(checkout->store, &tip, &head));
    branch->start = goes_on ? tip : head;
    branch->base_goal = goes_on ? last->id : 0;
    if (goes_on && !is_ahead)
        strings_addf(
            warnings,
            "g%d starts from %s, which lacks the newest commits of HEAD; once that branch is merged or deleted, goals start from HEAD",
            goal->id, last->branch->name);
    return true;
}

static char *work_tree_path(const Place *place, const Goal *goal, GError **error)
{
    g_autofree char *folder = user_state_path("work-trees", place->common_dir);
    if (!folder_make(folder, 0700, error))
        return NULL;
    g_autofree char *parent = path_resolve(folder), *project = g_path_get_basename(place->root);
    if (!path_is_within(parent, place->root))
        return g_strdup_printf("%s/%s-g%d", parent, project, goal->id);
    failure(error,
            "its work tree would lie inside the checkout, in '%s'; set XDG_STATE_HOME to a "
            "folder outside it",
            parent);
    return NULL;
}

/* Only what was seen to be absent is recorded as the goal's, and only that is ever removed. */
static bool reserve(Workspace *checkout, Goal *goal, Millis since, GPtrArray *warnings,
                    GError **error)
{
    Branch *branch = goal->branch;
    g_autofree char *name = g_strdup_printf("goalctl/g%d", goal->id),
                    *path = work_tree_path(checkout->place, goal, error);
    ObjectId taken;
    if (!path || !branch_tip(checkout->store, name, &taken, error))
        return false;
    if (*taken.hex)
        return failure(error,
                       "the branch %s exists already; keep it under another name, as with `git "
                       "branch -m %s old-g%d`, and run this again",
                       name, name, goal->id);
    if (file_exists(path))
        return failure(error, "'%s' exists already; move it away, and run this again", path);
    if (!choose_start(checkout, goal, since, warnings, error))
        return false;
    g_free(branch->name);
    branch->name = g_steal_pointer(&name);
    branch->work_tree = g_steal_pointer(&path);
    branch->is_spent = false;
    branch_set_problem(branch, NULL);
    return branch_save(checkout, goal, error);
}

static void move(char **path, const char *from, const char *to)
{
    g_autofree char *old = *path;
    *path = g_strconcat(to, old + strlen(from), NULL);
}

static bool check_protection(Job *job, GPtrArray *warnings, GError **error)
{
    g_auto(Snapshot) snapshot = { 0 };
    return !job->goal->spec.settings.protect->len ||
           (goal_snapshot(job->workspace, job->goal, &snapshot, true, error) &&
            protection_review(&job->goal->spec, job->workspace->store, &snapshot, warnings, error));
}

static bool redirect(Job *job, GError **error)
{
    job->redirect = redirect_begin(job->checkout->place, &job->goal->spec, error);
    return job->redirect && (job->goal->standing.state == STATE_COMPLETE ||
                             checks_vet(job->goal, job->checkout->place->root, error));
}

static bool begin(Job *job, GPtrArray *warnings, GError **error)
{
    Workspace *workspace = job->workspace;
    Goal *goal = job->goal;
    const char *root = workspace->place->root;
    g_autofree char *folder = goal_folder(&goal->spec);
    move(&goal->report, goal->spec.root, root);
    move(&goal->spec.dir, goal->spec.root, root);
    move(&goal->spec.root, goal->spec.root, root);
    if (!g_file_test(goal->spec.dir, G_FILE_TEST_IS_DIR))
        return failure(error, "its folder, %s, is not in the commit that it starts from", folder);
    g_autoptr(GPtrArray) baseline = runs_new();
    if (!work_tree_furnish(job->checkout->place->root, root, error) || !redirect(job, error) ||
        !goal_take_baseline(workspace, goal, error) || !check_protection(job, warnings, error) ||
        !checks_probe(job, baseline, error))
        return false;
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    goal_end_rest(workspace, goal);
    goal_step(workspace, goal, (Step){ .kind = STEP_BEGIN }, NULL);
    ledger_move_goal(workspace->ledger, goal);
    EACH (const Run, run, baseline)
        ledger_add_run(workspace->ledger, goal->id, 0, run);
    return workspace_commit(workspace, error);
}

static Workspace *open_own_workspace(const Workspace *checkout, const Goal *goal, GError **error)
{
    const char *path = goal->branch->work_tree;
    g_autofree char *link = g_build_filename(path, ".git", NULL);
    if (!file_exists(link)) {
        failure(error,
                "its work tree, '%s', is gone. `goalctl diff g%d` prints its last recorded "
                "change, and `goalctl clear g%d` drops the goal",
                path, goal->id, goal->id);
        return NULL;
    }
    g_autoptr(Workspace) own = workspace_open(path, LEDGER_WRITE, error);
    if (!own || g_str_equal(own->place->state_dir, checkout->place->state_dir))
        return g_steal_pointer(&own);
    failure(error, "'%s' no longer leads to this repository; run `git worktree repair`", path);
    return NULL;
}

static bool open_work_tree(Job *job, const Goal *goal, GError **error)
{
    if (!(job->workspace = open_own_workspace(job->checkout, goal, error)))
        return false;
    job->goal = ledger_goal(job->workspace->ledger, goal->id);
    return ledger_ok(job->workspace->ledger, error) && job->goal;
}

static bool prepare(Job *job, Goal *goal, Millis since, GPtrArray *warnings, GError **error)
{
    Workspace *checkout = job->checkout;
    const Branch *branch = goal->branch;
    if ((branch->work_tree && !goal_remove_work_tree(checkout, goal, error)) ||
        !reserve(checkout, goal, since, warnings, error))
        return false;
    if (branch_create(checkout->store, branch->name, &branch->start, error) &&
        work_tree_add(checkout->store, branch->work_tree, branch->name, error) &&
        open_work_tree(job, goal, error) && begin(job, warnings, error))
        return true;
    g_clear_pointer(&job->workspace, workspace_close);
    /* A commit that reported an I/O error may still have reached the disk. */
    ledger_refresh(checkout->ledger, goal);
    if (ledger_ok(checkout->ledger, NULL) && goal->standing.state == STATE_QUEUED)
        goal_remove_work_tree(checkout, goal, NULL);
    return false;
}

Job *backlog_enter(Workspace *checkout, Goal *goal, Millis since, GPtrArray *warnings,
                   GError **error)
{
    g_autoptr(Job) job = g_new(Job, 1);
    *job = (Job){ .checkout = checkout };
    bool ok = true;
    if (goal->standing.state == STATE_QUEUED)
        ok = prepare(job, goal, since, warnings, error);
    else if (goal->branch->is_spent)
        job->goal = goal_ref(goal);
    else
        ok = open_work_tree(job, goal, error) && redirect(job, error);
    return ok ? g_steal_pointer(&job) : NULL;
}

void job_free(Job *job)
{
    if (!job)
        return;
    redirect_end(job->redirect);
    goal_unref(job->goal);
    workspace_close(job->workspace);
    g_free(job);
}
