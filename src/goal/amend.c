/* The user's change to a live goal. Like the other controls it takes no lock of the goal's, so that
 * it works while a check or the judge runs. */

#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"
#include "goalctl/evidence.h"
#include "goalctl/goal/mailbox.h"
#include "goalctl/goal/start.h"
#include "goalctl/ledger/criteria.h"
#include "goalctl/model/owner.h"

#include <string.h>

#define LOCK_PATIENCE MINUTE
#define MAX_NAMED 5

/* The agent's code also runs as a check, where no variable of its shell gives it away. */
static bool check_caller(const Workspace *workspace, const Goal *goal, GError **error)
{
    if (g_strcmp0(g_getenv(INSIDE_VARIABLE), workspace->place->state_dir) == 0 ||
        (owner_is_run(&goal->owner) && process_is_our_ancestor(goal->owner.process)))
        return failure(error,
                       "`amend` is for the user, and this runs under g%d. If you cannot go on, say "
                       "why with `goalctl blocked \"<why>\"`",
                       goal->id);
    return true;
}

static bool check_words(const char *text, const cJSON *flags, GError **error)
{
    if (!*text && !flags->child)
        return misuse(error, "an amendment needs an option, or a text to add to the objective");
    if (strlen(text) > MAX_OBJECTIVE)
        return failure(error, "the text is longer than 256 KiB; put it in a file, and name that "
                              "file in a short amendment");
    if (json_get(flags, "base"))
        return misuse(error, "--base cannot be amended, since a goal keeps its baseline");
    if (json_get(flags, "plan") || json_get(flags, "only"))
        return misuse(error, "a goal keeps the plan that it began with; `--drop ID` removes a "
                             "criterion, and a text adds to what is asked");
    if (json_get(flags, "dir"))
        return misuse(error, "--dir cannot be amended, since a goal keeps its folder; to amend a "
                             "goal from elsewhere, run `goalctl -C PATH amend`");
    return true;
}

static bool change_settings(Goal *goal, const cJSON *flags, GPtrArray *warnings, GError **error)
{
    Settings *settings = &goal->spec.settings;
    g_autofree char *judge = g_strdup(goal_judge(goal));
    if (!settings_amend(settings, flags, warnings, error))
        return false;
    if (settings->judge_model && !json_get(flags, "judge_model") &&
        g_ascii_strcasecmp(judge, goal_judge(goal)) != 0) {
        strings_addf(warnings,
                     "the model '%s' was the last judge's, and is dropped; "
                     "--judge-model names another",
                     settings->judge_model);
        g_clear_pointer(&settings->judge_model, g_free);
    }
    if (goal->spec.detected_check && settings->checks->len &&
        !strings_contain(settings->checks, goal->spec.detected_check))
        strings_addf(warnings,
                     "`%s` was run only for want of a check, and no longer is; --check keeps it",
                     goal->spec.detected_check);
    if (settings->checks->len || settings->no_checks)
        g_clear_pointer(&goal->spec.detected_check, g_free);
    spec_adopt_detected_check(&goal->spec);
    return goal_vet(goal, error);
}

/* The HiddenFiles of a new --hidden. Those of an old one stay as they were frozen, so its folder is
 * not read again, and may be gone. */
static GPtrArray *read_hidden_tests(GoalSpec *spec, const AmendOptions *options, GError **error)
{
    if (json_get(options->flags, "hidden"))
        return hidden_tests_read(spec, options->dir, error);
    if (spec->settings.hidden &&
        (spec->settings.no_checks || spec->settings.scratch == SCRATCH_NONE)) {
        failure(error,
                "the hidden tests need a check and a scratch tree; `--hidden ''` drops them");
        return NULL;
    }
    GoalSpec without = *spec;
    without.settings.hidden = NULL;
    return hidden_tests_read(&without, options->dir, error);
}

/* The baseline was taken under the old patterns, and stays so. */
static bool review_patterns(Workspace *workspace, const Goal *goal, const cJSON *flags,
                            GPtrArray *warnings, GError **error)
{
    if (!json_get(flags, "protect") && !json_get(flags, "exclude"))
        return true;
    g_auto(Snapshot) now = { 0 };
    if (!goal_snapshot(workspace, goal, &now, true, error) ||
        !protection_review(&goal->spec, workspace->store, &now, warnings, error))
        return false;
    g_autoptr(GPtrArray) changes =
        diff_trees(workspace->store, &goal->spec.base_tree, &now.tree, DIFF_PATHS, error);
    if (!changes)
        return false;
    g_autoptr(GPtrArray) lost = g_ptr_array_new();
    EACH (const Change, change, changes)
        if (change->kind == CHANGE_DELETED && skips_find(now.skipped, change->path))
            g_ptr_array_add(lost, change->path);
    g_autofree char *names = strings_summary(lost, MAX_NAMED);
    if (lost->len)
        strings_addf(
            warnings,
            "the baseline holds what snapshots now leave out, so diffs list it as deleted: %s",
            names);
    return true;
}

static bool record(Workspace *workspace, Goal *goal, const char *text, const cJSON *flags,
                   const GPtrArray *hidden, GError **error)
{
    Ledger *ledger = workspace->ledger;
    g_autofree char *options = settings_flags_text(flags);
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    bool is_live = state_is_live(goal->standing.state);
    if (is_live) {
        ledger_add_amendment(ledger, goal, text, options);
        drops_record(ledger, goal, goal->iterations + 1, text);
        if (json_get(flags, "hidden"))
            ledger_set_hidden_files(ledger, goal->id, hidden);
        if (!goal_is_active(goal))
            goal_end_rest(workspace, goal);
        goal_step(workspace, goal, (Step){ .kind = STEP_MESSAGE }, NULL);
        goal->activity.needs_briefing = true;
        ledger_set_activity(ledger, goal);
        ledger_refresh_settings(ledger, goal);
    }
    if (!workspace_commit(workspace, error))
        return false;
    mailbox_drop_claim(goal, NULL);
    return is_live || failure(error, "g%d has meanwhile become %s", goal->id,
                              state_names[goal->standing.state]);
}

static bool amend(Workspace *workspace, Goal *goal, const char *text, const AmendOptions *options,
                  GPtrArray *warnings, GError **error)
{
    ledger_refresh_settings(workspace->ledger, goal);
    g_autoptr(Criteria) criteria = ledger_criteria(workspace->ledger, goal->id, G_MAXINT);
    if (!ledger_ok(workspace->ledger, error) ||
        !change_settings(goal, options->flags, warnings, error) ||
        !drops_check(goal->spec.settings.drop, criteria, error))
        return false;
    g_autoptr(GPtrArray) hidden = read_hidden_tests(&goal->spec, options, error);
    if (!hidden || !review_patterns(workspace, goal, options->flags, warnings, error) ||
        !record(workspace, goal, text, options->flags, hidden, error))
        return false;
    g_autofree char *stored = boundary_pass(text);
    if (!g_str_equal(stored, text))
        strings_addf(warnings, "a part of the text looked like a secret, and was masked");
    warn_of_late_options(text, warnings);
    if (options->flags->child)
        warn_of_settings(workspace, goal, options->stop_timeout, warnings);
    if (json_get(options->flags, "max_tokens"))
        warn_of_uncounted_session(workspace, goal, warnings);
    return true;
}

bool goal_amend(Workspace *workspace, Goal *goal, const AmendOptions *options, GPtrArray *warnings,
                GError **error)
{
    g_autofree char *text = text_trim(options->text);
    /* Each amendment holds all the settings, so two at once would lose one's changes. */
    bool ok = check_caller(workspace, goal, error) && check_words(text, options->flags, error) &&
              goal_is_here(workspace, goal, error) &&
              lock_take(workspace, LOCK_START, LOCK_EXCLUSIVE, LOCK_PATIENCE, error);
    if (ok) {
        ok = amend(workspace, goal, text, options, warnings, error);
        lock_release(workspace, LOCK_START);
    }
    if (!ok)
        g_prefix_error(error, "g%d was not amended: ", goal->id);
    return ok;
}
