#include "goalctl/model/goal.h"
#include "goalctl/base/place.h"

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

const char *goal_judge(const Goal *goal)
{
    if (goal->spec.settings.judge)
        return goal->spec.settings.judge;
    return goal->owner.host ? goal->owner.host : "devin";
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

char *goal_explanation(const Goal *goal)
{
    static const char *const causes[N_REASONS] = {
        [REASON_NONE] = "",
        [REASON_ACHIEVED] = "The judge agreed that the objective is met.",
        [REASON_OUTSIDE_EVENT] = "The agent's side is proven, and only outside events remain.",
        [REASON_JUDGE_BLOCKED] = "The judge found three times that it needs you.",
        [REASON_AGENT_BLOCKED] = "The agent cannot go on without you.",
        [REASON_USER] = "You asked for that.",
        [REASON_STALLED] = "The agent kept stopping without progress.",
        [REASON_MAX_ITERATIONS] = "It reached --max-iterations.",
        [REASON_MAX_TIME] = "It reached --max-time.",
        [REASON_MAX_CLAIMS] = "It reached --max-claims.",
        [REASON_MAX_TOKENS] = "It reached --max-tokens.",
        [REASON_AGENT_FAILED] = "The agent kept failing.",
        [REASON_CHECK_TIMEOUT] =
            "A check timed out twice in a row; it may need a longer --check-timeout.",
        [REASON_JUDGE_FAILED] =
            "Three attempts in a row gave no verdict. The claim is kept, until you next send the agent a message.",
        [REASON_UNSETTLED] =
            "Files kept changing while claims were examined. If they are only output, have git "
            "ignore them, or start the goal with --exclude.",
    };
    return g_strstrip(g_strjoin(" ", causes[goal->standing.reason], goal->detail, NULL));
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
