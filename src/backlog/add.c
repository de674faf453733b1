/* Recording a goal that has no work tree yet, and so no baseline. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/goal/start.h"
#include "goalctl/ledger/criteria.h"

static bool has_commit(Workspace *checkout, GError **error)
{
    ObjectId head;
    if (!checkout->place->git_dir)
        return failure(error, "a goal's own work tree needs a git repository, and '%s' is in none",
                       checkout->place->dir);
    return store_head(checkout->store, &head, error) &&
           (*head.hex ||
            failure(error, "a goal's own work tree starts from a commit, and there is none yet"));
}

bool backlog_check(Workspace *checkout, GPtrArray *warnings, GError **error)
{
    if (!has_commit(checkout, error) || !store_has_identity(checkout->store, error))
        return false;
    g_autofree char *paths = store_uncommitted(checkout->store);
    if (paths)
        strings_addf(warnings,
                     "a goal in its own work tree starts from a commit, so it will not see what is "
                     "uncommitted here: %s",
                     paths);
    return true;
}

/* Its iteration 0 is of the empty tree, until a run replaces that. */
static bool record(Workspace *workspace, Goal *goal, const GPtrArray *hidden, GError **error)
{
    Ledger *ledger = workspace->ledger;
    g_autoptr(Iteration) baseline = iteration_new(0, ITERATION_BASELINE);
    goal->id = ledger_next_goal_id(ledger);
    goal->report = g_build_filename(goal->spec.dir, AGENT_FOLDER, "report.md", NULL);
    goal->standing.state = STATE_QUEUED;
    goal->created = goal->activity.time = baseline->time = clock_now();
    goal->tree = goal->spec.base_tree = baseline->tree = object_id(EMPTY_TREE);
    ledger_begin_durable(ledger);
    ledger_add_goal(ledger, goal, "{}");
    ledger_add_branch(ledger, goal);
    if (goal->plan)
        ledger_add_plan(ledger, goal->id, goal->plan);
    drops_record(ledger, goal, 0, "");
    ledger_set_hidden_files(ledger, goal->id, hidden);
    ledger_add_iteration(ledger, goal->id, baseline);
    return workspace_commit(workspace, error);
}

static bool may_have_work_tree(const Goal *goal, GError **error)
{
    g_autoptr(Workspace) checkout = workspace_open(goal->spec.dir, LEDGER_READ, error);
    return checkout && has_commit(checkout, error) && spec_require_check(&goal->spec, error) &&
           checks_vet(goal, goal->spec.root, error);
}

Goal *backlog_add(const StartOptions *options, GPtrArray *warnings, GError **error)
{
    if (json_get(options->flags, "base")) {
        misuse(error, "--base judges work that is here already, and a goal in its own work tree "
                      "begins with none");
        return NULL;
    }
    g_autoptr(Goal) goal = goal_new();
    goal->branch = g_new(Branch, 1);
    *goal->branch = (Branch){ .is_of_queue = !options->owner.session };
    goal->owner = (Owner){ g_strdup(options->owner.host), g_strdup(options->owner.session),
                           options->owner.process, false };
    g_autoptr(GPtrArray) hidden =
        goal_configure(goal, options, NULL, warnings, error) && may_have_work_tree(goal, error)
            ? hidden_tests_read(&goal->spec, options->dir, error)
            : NULL;
    g_autoptr(Workspace) workspace = hidden ? workspace_create(goal->spec.dir, error) : NULL;
    if (!workspace || !record(workspace, goal, hidden, error))
        return NULL;
    warn_of_settings(workspace, goal, REVIEW_TIME, warnings);
    warn_of_late_options(goal->spec.objective, warnings);
    return g_steal_pointer(&goal);
}
