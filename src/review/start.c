/* What a review is of, and who judges it. All that can refuse one comes before it is recorded. */
#include "goalctl/goal/start.h"

#include "goalctl/base/text.h"
#include "goalctl/evidence.h"
#include "goalctl/judge.h"
#include "goalctl/ledger/criteria.h"
#include "goalctl/ledger/reviews.h"
#include "goalctl/review.h"
#include "goalctl/verify.h"

#include <string.h>

typedef struct {
    const ReviewOptions *options;
    Workspace *here; /* only to read */
    Goal *model;     /* the goal that was named, or NULL */
    cJSON *flags;
    char *messages; /* of the commits, if they are the objective */
} Setup;

static void setup_clear(Setup *setup)
{
    goal_unref(setup->model);
    workspace_close(setup->here);
    cJSON_Delete(setup->flags);
    g_free(setup->messages);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Setup, setup_clear)

static void set_default(cJSON *flags, const char *key, const char *value)
{
    if (!json_get(flags, key))
        json_add_text(flags, key, value);
}

/* Whether each check that was typed is one of the root's own. */
static bool are_roots_checks(const cJSON *typed, const cJSON *listed, const char *detected)
{
    const cJSON *check, *other;
    cJSON_ArrayForEach (check, typed) {
        bool is_roots = g_strcmp0(check->valuestring, detected) == 0;
        cJSON_ArrayForEach (other, listed)
            is_roots |= cJSON_Compare(check, other, true);
        if (!is_roots)
            return false;
    }
    return true;
}

/* A review is of the whole branch, so a subfolder gives way to the root. It stays if the base gives
 * it settings, if an option may name a path from there, or if it is a project of its own and the
 * root's settings name no check. */
static bool belongs_at_root(const Setup *setup, const Base *base)
{
    const Place *place = setup->here->place;
    for (const char *const *key = LIST("protect", "exclude", "junit"); *key; key++)
        if (json_get(setup->flags, *key))
            return false;
    if (base->project.near)
        return false;
    const cJSON *typed = json_get(setup->flags, "checks"),
                *listed = cJSON_GetObjectItem(base->project.root, "checks");
    g_autofree char *at_root = checks_detect(place->root), *here = checks_detect(place->dir);
    if (typed)
        return !folder_is_project(place->dir) && are_roots_checks(typed, listed, at_root);
    return cJSON_GetArraySize(listed) || !here || (at_root && !folder_is_project(place->dir));
}

static bool choose_folder(const Setup *setup, GError **error)
{
    const Place *place = setup->here->place;
    if (json_get(setup->flags, "dir") || g_str_equal(place->dir, place->root))
        return true;
    g_autofree char *revision = text_trim(json_text(setup->flags, "base"));
    g_auto(Base) base = { 0 };
    if (!base_find(&base, place, revision, error))
        return false;
    if (belongs_at_root(setup, &base))
        set_default(setup->flags, "dir", place->root);
    return true;
}

/* There is no agent to wait with, and the user is at hand unless they say otherwise. */
static bool complete_flags(const Setup *setup, GError **error)
{
    cJSON *flags = setup->flags;
    set_default(flags, "notify", NULL);
    cJSON_DeleteItemFromObject(flags, "wait_for");
    set_default(flags, "wait_for", NULL);
    if (setup->model) {
        g_autofree char *prefix = goal_prefix(&setup->model->spec);
        g_autofree char *dir = g_canonicalize_filename(prefix, setup->here->place->root);
        set_default(flags, "dir", dir);
        if (json_get(flags, "judge")) /* the goal's model means nothing to another judge */
            set_default(flags, "judge_model", NULL);
        else if (!setup->model->spec.settings.judge && setup->model->owner.host &&
                 judge_is_present(goal_judge(setup->model), NULL))
            set_default(flags, "judge", goal_judge(setup->model));
        if (setup->model->spec.settings.base)
            set_default(flags, "base", setup->model->spec.settings.base);
    }
    if (!json_get(flags, "base")) {
        g_autofree char *base = store_seek_default_base(setup->here->store, error);
        if (!base)
            return false;
        set_default(flags, "base", base);
    }
    return choose_folder(setup, error);
}

static bool takes_models_objective(const Setup *setup)
{
    return setup->model && !*setup->options->objective &&
           setup->model->spec.origin != ORIGIN_COMMIT_MESSAGES;
}

static bool takes_models_criteria(const Setup *setup)
{
    return takes_models_objective(setup) && !json_get(setup->flags, "plan");
}

/* What the model's settings say of its criteria means nothing beside other ones. */
static void forget_models_criteria(const Setup *setup)
{
    Settings *settings = &setup->model->spec.settings;
    g_clear_pointer(&settings->plan, g_free);
    g_ptr_array_set_size(settings->only, 0);
    g_ptr_array_set_size(settings->drop, 0);
}

static bool setup_make(Setup *setup, GError **error)
{
    const ReviewOptions *options = setup->options;
    setup->flags = cJSON_Duplicate(options->flags, true);
    g_autofree char *folder =
        start_folder(&(StartOptions){ .dir = options->dir, .flags = options->flags });
    if (!(setup->here = workspace_open(folder, LEDGER_READ, error)))
        return false;
    if (!setup->here->place->git_dir)
        return failure(error, "`review` needs a git repository, and '%s' is in none", folder);
    if (options->key && signing_key_is_within(options->key, setup->here->place->root))
        return failure(error, "the signing key is inside the work tree, which the checks and the "
                              "judge are given; move it out");
    if ((options->goal && !(setup->model = goal_find(setup->here, options->goal, error))) ||
        !complete_flags(setup, error))
        return false;
    if (setup->model && !takes_models_criteria(setup))
        forget_models_criteria(setup);
    if (*options->objective || json_get(setup->flags, "plan") || takes_models_objective(setup))
        return true;
    Store *store = setup->here->store;
    Commit base, head;
    if (!store_merge_base(store, json_text(setup->flags, "base"), "HEAD", &base, error) ||
        !store_resolve(store, "HEAD", &head, error) ||
        !(setup->messages = store_messages(store, &base.id, &head.id, error)))
        return false;
    return strlen(setup->messages) <= MAX_OBJECTIVE ||
           failure(error, "the commit messages are longer than 256 KiB; give an objective, or a "
                          "nearer --base");
}

static bool configure(Goal *goal, const Setup *setup, GPtrArray *warnings, GError **error)
{
    StartOptions start = { .dir = setup->options->dir,
                           .objective = setup->options->objective,
                           .flags = setup->flags,
                           .obeys_environment = true,
                           .plan_text = setup->options->plan_text };
    goal->spec.origin = setup->messages ? ORIGIN_COMMIT_MESSAGES : ORIGIN_REVIEW;
    if (setup->messages) /* that there are none is said once the change is known not to be empty */
        start.objective = *setup->messages ? setup->messages : "None";
    else if (takes_models_objective(setup))
        start.objective = setup->model->spec.objective;
    g_autofree char *frozen = setup->model ? settings_freeze(&setup->model->spec.settings) : NULL;
    if (!goal_configure(goal, &start, frozen, warnings, error))
        return false;
    g_autoptr(Criteria) criteria =
        takes_models_criteria(setup)
            ? ledger_criteria(setup->here->ledger, setup->model->id, G_MAXINT)
            : NULL;
    if (!goal->plan && !drops_check(goal->spec.settings.drop, criteria, error))
        return false;
    if (setup->model && !json_get(setup->flags, "checks")) {
        g_autofree char *prefix = goal_prefix(&setup->model->spec),
                        *from = g_canonicalize_filename(prefix, goal->spec.root);
        settings_move_checks(&goal->spec.settings, goal->spec.root, from, goal->spec.dir);
    }
    return true;
}

static bool settle_judges(Review *review, GError **error)
{
    const GoalSpec *spec = &review->goal->spec;
    Settings *settings = &review->goal->spec.settings;
    review->chose_judge = !settings->judge;
    g_autoptr(GError) none = NULL;
    if (review->chose_judge && !(settings->judge = judge_choose(&none)))
        return failure(error,
                       "%s. To judge by the tests alone, with no model, give "
                       "`--judge checks --check COMMAND`",
                       none->message);
    if (!spec_require_check(spec, error))
        return false;
    EACH (const char, judge, settings->also_judge)
        if (!judge_is_present(judge, error))
            return false;
    return judge_is_present(settings->judge, error);
}

/* A goal's hidden tests are those that were frozen with it, whatever their folder holds now. */
static GPtrArray *hidden_tests(GoalSpec *spec, const Setup *setup, GError **error)
{
    g_autoptr(GPtrArray) frozen = setup->model && !json_get(setup->flags, "hidden")
                                      ? ledger_hidden_files(setup->here->ledger, setup->model->id)
                                      : NULL;
    if (frozen && !ledger_ok(setup->here->ledger, error))
        return NULL;
    if (frozen && frozen->len)
        return g_steal_pointer(&frozen);
    return hidden_tests_read(spec, setup->options->dir, error);
}

static bool refuse_empty(const Setup *setup, GError **error)
{
    const ObjectId *start = setup->model ? &setup->model->spec.base_head : NULL;
    g_autofree char *advice =
        start && *start->hex
            ? g_strdup_printf("g%d began at %.12s; name that with --base", setup->model->id,
                              start->hex)
            : g_strdup("check out the branch to review, or name an earlier commit, as in "
                       "`--base HEAD~1`");
    return failure(error,
                   "there is nothing to review: the work tree is the same as its merge base with "
                   "'%s'; %s",
                   json_text(setup->flags, "base"), advice);
}

static bool check_key_is_hidden(const Setup *setup, const Settings *settings, GError **error)
{
    g_autoptr(GError) problem = NULL;
    return !setup->options->key || settings->no_sandbox || sandbox_works(&problem) ||
           failure(error,
                   "the checks and the judge could read the signing key, since %s; mend that, or "
                   "give --no-sandbox if you trust this code with the key",
                   problem->message);
}

static bool check_change(const Review *review, const Setup *setup, GPtrArray *warnings,
                         GError **error)
{
    const Goal *goal = review->goal;
    g_auto(Snapshot) snapshot = { 0 };
    if (!goal_snapshot(review->workspace, goal, &snapshot, false, error))
        return false;
    if (object_id_equal(&snapshot.tree, &goal->spec.base_tree))
        return refuse_empty(setup, error);
    if (setup->messages && !*setup->messages)
        return failure(error,
                       "no commit message since '%s' says what this change is for; give an "
                       "objective, as in `goalctl review \"Fix the parser\"`",
                       json_text(setup->flags, "base"));
    g_autofree char *folder = goal_folder(&goal->spec),
                    *outside = changes_outside(review->workspace->store, &goal->spec,
                                               &goal->spec.base_tree, &snapshot.tree);
    if (outside)
        strings_addf(
            warnings,
            "this review is of the folder %s, so the branch will not verify: only a review "
            "at the root covers %s",
            folder, outside);
    g_autofree char *paths = workspace_uncommitted(review->workspace, &snapshot.tree);
    /* The checks also read what a snapshot leaves out, such as a submodule's edits. */
    if (!paths && snapshot.skipped->len)
        paths = store_uncommitted(review->workspace->store);
    if (paths && setup->options->key)
        return failure(error,
                       "the work tree has changes that are not committed, so a verdict on it "
                       "would fit no commit; commit, ignore or remove them: %s",
                       paths);
    if (paths)
        strings_addf(warnings, "this review includes changes that are not committed: %s", paths);
    return true;
}

static bool record(const Review *review, const Setup *setup, const GPtrArray *hidden,
                   GPtrArray *warnings, GError **error)
{
    Workspace *workspace = review->workspace;
    Goal *goal = review->goal;
    goal->id = ledger_next_goal_id(workspace->ledger);
    goal->report = goal_file(goal, "report.md");
    if (!lock_take(workspace, goal->id, LOCK_EXCLUSIVE, 0, error) ||
        !goal_record(workspace, goal, hidden, warnings, error))
        return false;
    lock_release(workspace, LOCK_START);
    if (!takes_models_objective(setup))
        return true;
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    ledger_copy_additions(workspace->ledger, setup->model->id, goal);
    if (takes_models_criteria(setup))
        ledger_copy_criteria(workspace->ledger, setup->model->id, goal->id);
    drops_record(workspace->ledger, goal, 0, "");
    ledger_refresh_settings(workspace->ledger, goal);
    return workspace_commit(workspace, error);
}

bool review_start(Review *review, const ReviewOptions *options, GPtrArray *warnings, GError **error)
{
    g_auto(Setup) setup = { .options = options };
    Goal *goal = review->goal = goal_new();
    if (!setup_make(&setup, error) || !configure(goal, &setup, warnings, error) ||
        !settle_judges(review, error) || !check_key_is_hidden(&setup, &goal->spec.settings, error))
        return false;
    g_autoptr(GPtrArray) hidden = hidden_tests(&goal->spec, &setup, error);
    /* Closing it later would drop this process's locks with it. */
    g_clear_pointer(&setup.here, workspace_close);
    if (!hidden || !(review->workspace = workspace_create(goal->spec.dir, error)) ||
        !check_change(review, &setup, warnings, error) ||
        !record(review, &setup, hidden, warnings, error))
        return false;
    goal_warn(review->workspace, goal, REVIEW_TIME, warnings);
    return true;
}

void review_clear(Review *review)
{
    g_clear_pointer(&review->goal, goal_unref);
    g_clear_pointer(&review->workspace, workspace_close);
}
