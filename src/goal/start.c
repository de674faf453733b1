#include "goalctl/goal/start.h"
#include "goalctl/goal/mailbox.h"

#include "goalctl/base/text.h"
#include "goalctl/evidence.h"
#include "goalctl/git/commits.h"
#include "goalctl/git/upstream.h"
#include "goalctl/judge.h"
#include "goalctl/ledger/criteria.h"
#include "goalctl/ledger/upstream.h"

#include <string.h>

char *start_folder(const StartOptions *options)
{
    const char *named = json_text(options->flags, "dir");
    return path_as_typed(named ? named : ".", options->dir);
}

static bool load_settings(GoalSpec *spec, const StartOptions *options, const Place *place,
                          const char *frozen, GPtrArray *warnings, GError **error)
{
    const char *named = json_text(options->flags, "base");
    g_autofree char *revision = named ? text_trim(named) : NULL;
    g_auto(Base) base = { 0 };
    if (revision && !base_find(&base, place, revision, error))
        return false;
    if (revision && !frozen)
        base_warn(&base, place, warnings);
    const SettingsSources sources = { .flags = options->flags,
                                      .environment = options->obeys_environment,
                                      .project_dir = place->dir,
                                      .project_root = place->root,
                                      .project = revision ? &base.project : NULL,
                                      .frozen = frozen };
    if (!settings_load(&spec->settings, &sources, warnings, error))
        return false;
    g_free(spec->settings.base);
    spec->settings.base = g_steal_pointer(&base.name);
    spec->base_head = base.merge_base.id;
    spec->base_tree = base.merge_base.tree;
    return true;
}

/* A branch does not choose its own check by deleting a makefile, or by adding a package.json. */
static char *detect_check(const GoalSpec *spec, const Place *place)
{
    g_autoptr(Store) store = store_new(place);
    char *at_base = spec->settings.base ? checks_detect_at_base(spec, store) : NULL;
    return at_base ? at_base : checks_detect(spec->dir);
}

static bool has_checks_judge(const Settings *settings)
{
    EACH (const char, judge, settings->also_judge)
        if (!judge_is_model(judge))
            return true;
    return settings->judge && !judge_is_model(settings->judge);
}

void spec_adopt_detected_check(GoalSpec *spec)
{
    if (spec->detected_check && has_checks_judge(&spec->settings))
        g_ptr_array_add(spec->settings.checks, g_steal_pointer(&spec->detected_check));
}

bool spec_require_check(const GoalSpec *spec, GError **error)
{
    return spec->settings.checks->len || !has_checks_judge(&spec->settings) ||
           failure(
               error,
               "the checks judge needs a check to go by, and there is none; add `--check COMMAND`");
}

bool goal_configure(Goal *goal, const StartOptions *options, const char *frozen,
                    GPtrArray *warnings, GError **error)
{
    goal->spec.objective = text_trim(options->objective);
    if (!*goal->spec.objective && !json_get(options->flags, "plan"))
        return misuse(error, "the goal has no objective; it goes after the options");
    if (strlen(goal->spec.objective) > MAX_OBJECTIVE)
        return failure(error, "the objective is longer than 256 KiB; put it in a file, and name "
                              "that file in a short objective");
    g_autofree char *folder = start_folder(options);
    g_autoptr(Place) place = place_find(folder, error);
    if (!place)
        return false;
    if (g_strcmp0(g_getenv(INSIDE_VARIABLE), place->state_dir) == 0)
        return failure(error,
                       "this runs under a goal already, and only the user can start another");
    goal->spec.root = g_strdup(place->root);
    goal->spec.dir = g_strdup(place->dir);
    Settings *settings = &goal->spec.settings;
    if (!load_settings(&goal->spec, options, place, frozen, warnings, error) ||
        !goal_read_plan(goal, options, warnings, error) ||
        ((goal->plan || !frozen) &&
         !drops_check(settings->drop, goal->plan ? goal->plan->criteria : NULL, error)))
        return false;
    if (!*goal->spec.objective && goal->plan) {
        g_free(goal->spec.objective);
        g_autofree char *only = strings_summary(settings->only, 10);
        goal->spec.objective = *only ? g_strdup_printf("%s (only %s)", goal->plan->title, only)
                                     : g_strdup(goal->plan->title);
    }
    if (!settings->judge)
        settings->judge = g_strdup(options->owner.host);
    if (!settings->checks->len && !settings->no_checks)
        goal->spec.detected_check = detect_check(&goal->spec, place);
    spec_adopt_detected_check(&goal->spec);
    return goal_vet(goal, error);
}

static bool may_be_shared(Workspace *workspace, const Goal *goal)
{
    g_autoptr(GPtrArray) live = ledger_goals(workspace->ledger, GOALS_LIVE);
    EACH (const Goal, other, live)
        if (other->id != goal->id && goal_is_active(other) && !owner_is_gone(&other->owner))
            return true;
    return false;
}

static bool record_baseline(Workspace *workspace, Goal *goal, const GPtrArray *hidden,
                            GPtrArray *warnings, GError **error)
{
    g_auto(Snapshot) snapshot = { 0 };
    if (!goal_snapshot(workspace, goal, &snapshot, true, error))
        return false;
    g_autofree char *ignore_rules = ignore_rules_capture(workspace->store, &snapshot, error);
    if (!ignore_rules ||
        !protection_review(&goal->spec, workspace->store, &snapshot, warnings, error))
        return false;
    g_autoptr(Iteration) baseline =
        iteration_begin(workspace, goal, ITERATION_BASELINE, &snapshot, error);
    /* With --base the work has begun. What git ignores has no past, and is taken as it is. */
    if (goal->spec.settings.base)
        baseline->tree = goal->spec.base_tree;
    goal->tree = goal->spec.base_tree = baseline->tree;
    g_autoptr(GBytes) dependencies = dependencies_capture(&goal->spec, workspace->store, &snapshot);
    g_autoptr(GHashTable) remote_tips = store_remote_tips(workspace->store);
    ledger_begin_durable(workspace->ledger);
    ledger_add_goal(workspace->ledger, goal, ignore_rules);
    if (goal->plan)
        ledger_add_plan(workspace->ledger, goal->id, goal->plan);
    drops_record(workspace->ledger, goal, 0, "");
    ledger_add_remote_tips(workspace->ledger, goal->id, remote_tips);
    ledger_add_dependencies(workspace->ledger, goal->id, dependencies);
    ledger_set_hidden_files(workspace->ledger, goal->id, hidden);
    ledger_add_iteration(workspace->ledger, goal->id, baseline);
    ledger_see(workspace->ledger, goal->id, snapshot.tree.hex);
    if (may_be_shared(workspace, goal))
        strings_addf(warnings,
                     "g%d shares this checkout with another goal, so each judge will see the "
                     "changes of both; `git worktree add` keeps them apart",
                     goal->id);
    return workspace_commit(workspace, error);
}

bool goal_record(Workspace *workspace, Goal *goal, const GPtrArray *hidden, GPtrArray *warnings,
                 GError **error)
{
    if (!reviews_end_abandoned(workspace, error) ||
        (!goal->spec.settings.base && !store_head(workspace->store, &goal->spec.base_head, error)))
        return false;
    goal->created = goal->activity.time = goal->standing.counters.since = clock_now();
    if (!store_set_anchor(workspace->store, goal->id, &goal->spec.base_head, error))
        return false;
    if (record_baseline(workspace, goal, hidden, warnings, error))
        return true;
    /* A commit that reported an I/O error may still have reached the disk. */
    g_autoptr(Goal) recorded = ledger_goal(workspace->ledger, goal->id);
    if (!recorded && ledger_ok(workspace->ledger, NULL))
        store_set_anchor(workspace->store, goal->id, &(ObjectId){ "" }, NULL);
    return false;
}

static bool open_mailbox(Workspace *workspace, Goal *goal, GError **error)
{
    g_autoptr(GPtrArray) live = ledger_goals(workspace->ledger, GOALS_LIVE);
    goal->id = ledger_next_goal_id(workspace->ledger);
    goal->is_shared = live->len;
    goal->report = live->len ? goal_file(goal, "report.md")
                             : g_build_filename(goal->spec.dir, AGENT_FOLDER, "report.md", NULL);
    mailbox_empty(goal); /* of a start that failed, or of a ledger that was removed */
    return mailbox_prepare(goal, error) && mailbox_write(goal->report, "", error);
}

/* Everything that can refuse a goal comes before anything is written. */
Goal *goal_start(const StartOptions *options, GPtrArray *warnings, GError **error)
{
    g_autoptr(Goal) goal = goal_new();
    goal->owner = (Owner){ g_strdup(options->owner.host), g_strdup(options->owner.session),
                           options->owner.process, false };
    g_autoptr(GPtrArray) hidden = goal_configure(goal, options, NULL, warnings, error)
                                      ? hidden_tests_read(&goal->spec, options->dir, error)
                                      : NULL;
    g_autoptr(Workspace) workspace = hidden ? workspace_create(goal->spec.dir, error) : NULL;
    if (!workspace || !open_mailbox(workspace, goal, error) ||
        !goal_record(workspace, goal, hidden, warnings, error))
        return NULL;
    goal_warn(workspace, goal, options->stop_timeout, warnings);
    return g_steal_pointer(&goal);
}
