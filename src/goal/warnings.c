/* What the user should hear when a goal starts or is amended, rather than at its next claim. */
#include "goalctl/goal/start.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/process.h"
#include "goalctl/base/text.h"
#include "goalctl/evidence.h"
#include "goalctl/judge.h"
#include "goalctl/ledger/cost.h"
#include "goalctl/model/owner.h"
#include "goalctl/scratch.h"

/* A goal that has a Branch works elsewhere than where it was typed. */
static bool has_relative_patterns(const Settings *settings, GError **error)
{
    const GPtrArray *const lists[] = { settings->protect, settings->exclude, settings->junit };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        EACH (const char, glob, lists[i])
            if (g_path_is_absolute(glob))
                return failure(
                    error,
                    "'%s' would match nothing in the goal's own work tree; give it as a relative path",
                    glob);
    return true;
}

bool goal_vet(const Goal *goal, GError **error)
{
    const Settings *settings = &goal->spec.settings;
    if (!judge_validate(goal_judge(goal), error))
        return false;
    EACH (const char, judge, settings->also_judge) {
        if (!judge_validate(judge, error)) {
            g_prefix_error(error, "--also-judge: ");
            return false;
        }
    }
    if (settings->plan && goal_is_judged_by_checks(goal))
        return failure(error,
                       "the checks judge reads nothing, so it cannot grade a plan's "
                       "criteria; choose another --judge, and keep it as `--also-judge checks`");
    if (goal->branch && !has_relative_patterns(settings, error))
        return false;
    if (!settings->protect->len)
        return true;
    g_autofree char *prefix = goal_prefix(&goal->spec);
    g_autoptr(Pathspec) protect = pathspec_new(settings->protect, goal->spec.root, prefix, error);
    return protect;
}

void warn_of_late_options(const char *text, GPtrArray *warnings)
{
    g_autofree char *late = pattern_capture(
        "\\s--(check|plan|only|drop|protect|hidden|(?:also-)?judge|max-\\w+)[ =]\\S", text);
    if (late)
        strings_addf(warnings,
                     "'--%s' is kept as part of the objective; options count only before it", late);
}

static void warn_of_judge(const Goal *goal, const char *judge, GPtrArray *warnings)
{
    const Settings *settings = &goal->spec.settings;
    g_autoptr(GError) missing = NULL;
    g_autofree char *name = text_summary(judge, 60);
    if (!judge_is_present(judge, &missing))
        strings_addf(warnings, "%s", missing->message);
    if (!judge_is_model(judge) && !settings->checks->len)
        strings_addf(
            warnings,
            "the checks judge finds nothing achieved without a --check, so g%d cannot complete",
            goal->id);
    if (settings->max_tokens && judge_is_model(judge) && !judge_may_tell_tokens(judge))
        strings_addf(
            warnings,
            "--max-tokens cannot be enforced on the judge '%s', which does not tell its tokens",
            name);
}

/* A time-out is a ceiling that few checks come near, so several are not added up. */
static void warn_of_short_hook(const Goal *goal, Millis stop_timeout, GPtrArray *warnings)
{
    const Settings *settings = &goal->spec.settings;
    bool has_checks = goal->spec.detected_check || settings->checks->len;
    Millis needed = (has_checks ? settings->check_timeout : 0) +
                    (judge_is_model(goal_judge(goal)) ? settings->judge_timeout : 0);
    if (needed <= stop_allowance(stop_timeout))
        return;
    g_autofree char *most = duration_text(needed),
                    *limit = duration_text(stop_allowance(stop_timeout));
    strings_addf(warnings,
                 "a check and the judge are allowed %s, which does not fit in the %s that the Stop "
                 "hook has for them, so a slow check will be cut short; lower --check-timeout, or "
                 "run `goalctl install --stop-timeout`",
                 most, limit);
}

static void warn_of_no_experiments(const Workspace *workspace, const GoalSpec *spec,
                                   GPtrArray *warnings)
{
    if (spec->settings.scratch == SCRATCH_NONE ||
        (!spec->settings.checks->len && !spec->detected_check))
        return;
    g_autoptr(GError) problem = NULL;
    g_autoptr(Scratch) scratch = scratch_new(workspace->place, spec->settings.scratch, &problem);
    if (!scratch)
        strings_addf(
            warnings,
            "no experiment can run here, so a pass that comes from changed tests will go unseen (%s)",
            problem->message);
}

static void warn_of_reach(const Settings *settings, GPtrArray *warnings)
{
    g_autofree char *names = strings_summary(settings->reach, 5);
    if (settings->reach->len && settings->scratch != SCRATCH_NONE)
        strings_addf(
            warnings,
            "the setting `reach` lets experiments run old, unfixed code against %s, and what it "
            "changes there stays changed; `--reach none` forbids that",
            g_ascii_strcasecmp(names, "any") ? names : "any service");
}

void warn_of_settings(const Workspace *workspace, const Goal *goal, Millis stop_timeout,
                      GPtrArray *warnings)
{
    const Settings *settings = &goal->spec.settings;
    warn_of_no_experiments(workspace, &goal->spec, warnings);
    warn_of_reach(settings, warnings);
    allowances_review(settings, warnings);
    if (settings->judge)
        warn_of_judge(goal, settings->judge, warnings);
    EACH (const char, judge, settings->also_judge)
        warn_of_judge(goal, judge, warnings);
    if (goal->spec.origin == ORIGIN_GOAL && !owner_is_run(&goal->owner))
        warn_of_short_hook(goal, stop_timeout, warnings);
}

void warn_of_uncounted_session(const Workspace *workspace, const Goal *goal, GPtrArray *warnings)
{
    const Owner *owner = &goal->owner;
    if (!goal->spec.settings.max_tokens || !owner->session)
        return;
    bool is_counted = owner_is_run(owner)
                          ? goal->cost.agent_tokens != UNKNOWN || !goal->iterations
                          : ledger_has_bookmarks(workspace->ledger, goal->id, owner);
    g_autofree char *host = text_summary(owner->host, 60);
    if (!is_counted)
        strings_addf(warnings,
                     "--max-tokens cannot be enforced on the agent, since %s does not tell its "
                     "tokens; --max-time and --max-iterations can",
                     host);
}

void goal_warn(const Workspace *workspace, const Goal *goal, Millis stop_timeout,
               GPtrArray *warnings)
{
    warn_of_settings(workspace, goal, stop_timeout, warnings);
    warn_of_late_options(goal->spec.objective, warnings);
    bool is_untaken = goal->spec.origin == ORIGIN_GOAL && !goal->owner.session;
    g_autofree char *devin =
        goal->spec.settings.max_tokens && is_untaken ? agent_program("devin") : NULL;
    if (devin)
        strings_addf(warnings,
                     "--max-tokens cannot be enforced on the agent if a session of Devin "
                     "takes g%d, since Devin does not tell its tokens",
                     goal->id);
}
