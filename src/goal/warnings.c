/* What the user should hear when a goal starts, rather than at its first claim. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/evidence.h"
#include "goalctl/judge.h"
#include "goalctl/scratch.h"

static void warn_of_trouble_ahead(const Goal *goal, Millis stop_timeout, GPtrArray *warnings)
{
    const Settings *settings = &goal->spec.settings;
    g_autoptr(GError) missing = NULL;
    if (settings->judge && !judge_is_present(settings->judge, &missing))
        strings_addf(warnings, "%s", missing->message);
    g_autofree char *late =
        pattern_capture("\\s--(check|protect|judge|max-\\w+)[ =]\\S", goal->spec.objective);
    if (late)
        strings_addf(warnings,
                     "'--%s' is kept as part of the objective; options count only before it", late);
    allowances_review(settings, warnings);
    bool asks_model = judge_is_model(goal_judge(goal));
    if (!asks_model && !settings->checks->len)
        strings_addf(warnings,
                     "the checks judge accepts nothing without a --check, so g%d cannot complete",
                     goal->id);
    Millis needed =
        (goal->spec.detected_check ? 1 : settings->checks->len) * settings->check_timeout +
        (asks_model ? settings->judge_timeout : 0);
    if (needed > stop_allowance(stop_timeout)) {
        g_autofree char *most = duration_text(needed),
                        *limit = duration_text(stop_allowance(stop_timeout));
        strings_addf(warnings,
                     "the checks and the judge may take %s, which does not fit in the %s that "
                     "the Stop hook has for them, so slow checks will be cut short; lower "
                     "--check-timeout, or run `goalctl install --stop-timeout`",
                     most, limit);
    }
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

void goal_warn(const Workspace *workspace, const Goal *goal, Millis stop_timeout,
               GPtrArray *warnings)
{
    warn_of_no_experiments(workspace, &goal->spec, warnings);
    warn_of_trouble_ahead(goal, stop_timeout, warnings);
}
