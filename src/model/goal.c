#include "goalctl/model/goal.h"
#include "goalctl/base/place.h"
#include "goalctl/base/text.h"

#include <string.h>

Goal *goal_new(void)
{
    Goal *goal = g_rc_box_new0(Goal);
    settings_init(&goal->spec.settings);
    goal->cost = (Cost){ UNKNOWN, UNKNOWN, 0 };
    return goal;
}

Goal *goal_ref(Goal *goal)
{
    return g_rc_box_acquire(goal);
}

static void goal_clear(void *data)
{
    Goal *goal = data;
    goal_spec_clear(&goal->spec);
    plan_free(goal->plan);
    branch_free(goal->branch);
    g_free(goal->report);
    g_free(goal->detail);
    g_free(goal->feedback);
    g_free(goal->owner.host);
    g_free(goal->owner.session);
    g_free(goal->activity.doing);
}

void goal_unref(Goal *goal)
{
    if (goal)
        g_rc_box_release_full(goal, goal_clear);
}

GPtrArray *goals_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)goal_unref);
}

int goal_id_parse(const char *text)
{
    guint64 id = 0;
    if (g_ascii_tolower(*text) == 'g')
        g_ascii_string_to_unsigned(text + 1, 10, 1, G_MAXINT, &id, NULL);
    return (int)id;
}

bool goal_is_active(const Goal *goal)
{
    return goal->standing.state == STATE_ACTIVE;
}

bool goal_is_wound_up(const Goal *goal)
{
    return goal->standing.state == STATE_CLEARED || *goal->branch->result.hex ||
           goal->branch->is_dropped;
}

const char *goal_judge(const Goal *goal)
{
    if (goal->spec.settings.judge)
        return goal->spec.settings.judge;
    return goal->owner.host ? goal->owner.host : "devin";
}

char *goal_judges_text(const Goal *goal)
{
    const Settings *settings = &goal->spec.settings;
    GString *out = g_string_new(
        settings->judge || goal->owner.host ? goal_judge(goal) : "that of the host that takes it");
    EACH (const char, judge, settings->also_judge)
        g_string_append_printf(out, ", then %s", judge);
    return g_string_free(out, false);
}

char *goal_file(const Goal *goal, const char *name)
{
    return g_strdup_printf("%s/" AGENT_FOLDER "/g%d/%s", goal->spec.dir, goal->id, name);
}

char *goal_state_text(const Goal *goal)
{
    const Standing *standing = &goal->standing;
    if (standing->state != STATE_PAUSED)
        return g_strdup(state_names[standing->state]);
    return g_strdup_printf("%s (%s)", state_names[standing->state], reason_names[standing->reason]);
}

bool goal_is_judged_by_checks(const Goal *goal)
{
    EACH (const char, judge, goal->spec.settings.also_judge)
        if (g_ascii_strcasecmp(judge, "checks") != 0)
            return false;
    return g_ascii_strcasecmp(goal_judge(goal), "checks") == 0;
}

static char *completion_text(const Goal *goal)
{
    const Settings *settings = &goal->spec.settings;
    if (goal_is_judged_by_checks(goal))
        return g_strdup_printf("The checks passed%s. No model read the objective.",
                               settings->allow_known_failures || settings->allow_failing->len
                                   ? ", but for any failures that the user allows"
                                   : "");
    if (settings->also_judge->len)
        return g_strdup("Every judge agreed that the objective is met.");
    return g_strdup("The judge agreed that the objective is met.");
}

/* A review that accepts nothing ends as a cleared goal does. */
static const char *ending_text(const Goal *goal)
{
    if (goal->standing.state != STATE_CLEARED)
        return "It was paused by hand.";
    if (goal->spec.origin == ORIGIN_GOAL)
        return "It was dropped by hand.";
    return goal->feedback ? "The review's verdict is not achieved."
                          : "The review ended with no verdict.";
}

/* An amendment may have raised the limit since. `amount` is the limit, in words. */
static char *limit_text(const char *option, int64_t used, int64_t limit, const char *amount)
{
    if (!limit)
        return g_strdup_printf("It reached %s, which has since been lifted.", option);
    if (used < limit)
        return g_strdup_printf("It reached %s, which is now %s.", option, amount);
    return g_strdup_printf("It reached its limit of %s (%s).", amount, option);
}

static char *count_limit_text(const char *option, int64_t used, int limit, const char *noun)
{
    g_autofree char *amount = text_count(limit, noun);
    return limit_text(option, used, limit, amount);
}

static char *stall_text(const Goal *goal)
{
    const Counters *counters = &goal->standing.counters;
    int idle_limit = goal->spec.settings.stall_idle;
    bool was_idle = idle_limit && counters->idle >= idle_limit;
    g_autofree char *times =
        text_count(was_idle ? counters->idle : MAX(counters->stuck, counters->toolless), "time");
    return g_strdup_printf("The agent stopped %s in a row without progress.", times);
}

static char *cause_text(const Goal *goal)
{
    static const char *const causes[N_REASONS] = {
        [REASON_NONE] = "",
        [REASON_OUTSIDE_EVENT] = "The agent's side is proven, and only outside events remain.",
        [REASON_JUDGE_BLOCKED] = "The judge found three times that it needs you.",
        [REASON_AGENT_BLOCKED] = "The agent says that it cannot go on without you.",
        [REASON_AGENT_FAILED] = "The agent's program failed.",
        [REASON_NEEDS_USER] = "The claim needs something that only you can give.",
        [REASON_CHECK_TIMEOUT] =
            "A check timed out twice in a row; it may need a longer --check-timeout.",
        [REASON_JUDGE_FAILED] =
            "Three attempts in a row gave no verdict, and the claim is kept. The last time:",
        [REASON_UNSETTLED] =
            "Files kept changing while claims were examined. If they are only output, have git "
            "ignore them, or amend the goal with --exclude.",
    };
    const Settings *settings = &goal->spec.settings;
    const Counters *counters = &goal->standing.counters;
    const Cost *cost = &goal->cost;
    g_autofree char *max_time = duration_text(settings->max_time);
    switch (goal->standing.state == STATE_CLEARED ? REASON_USER : goal->standing.reason) {
    case REASON_ACHIEVED:
        return completion_text(goal);
    case REASON_USER:
        return g_strdup(ending_text(goal));
    case REASON_STALLED:
        return stall_text(goal);
    case REASON_MAX_ITERATIONS:
        return count_limit_text("--max-iterations", counters->stops, settings->max_iterations,
                                "iteration");
    case REASON_MAX_CLAIMS:
        return count_limit_text("--max-claims", counters->claims, settings->max_claims, "claim");
    case REASON_MAX_TOKENS:
        return count_limit_text("--max-tokens",
                                MAX(cost->agent_tokens, 0) + MAX(cost->judge_tokens, 0),
                                settings->max_tokens, "token");
    case REASON_MAX_TIME:
        return limit_text("--max-time", cost->working_time, settings->max_time, max_time);
    default:
        return g_strdup(causes[goal->standing.reason]);
    }
}

char *goal_explanation(const Goal *goal)
{
    g_autofree char *cause = cause_text(goal);
    return g_strstrip(g_strjoin(" ", cause, goal->detail, NULL));
}

char *goal_checks_text(const Goal *goal)
{
    if (goal->spec.detected_check)
        return g_strdup_printf("`%s` (detected: evidence for the judge, not a gate)",
                               goal->spec.detected_check);
    if (!goal->spec.settings.checks->len)
        return g_strdup("none");
    GString *out = g_string_new(NULL);
    EACH (const char, check, goal->spec.settings.checks)
        g_string_append_printf(out, "%s`%s`", out->len ? ", " : "", check);
    return g_string_free(g_string_append(out, " (must pass)"), false);
}
