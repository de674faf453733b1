/* Where a goal stands. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/diagnosis.h"

#define MAX_LISTED 10
#define MAX_FEEDBACK_COLUMNS 400

Style state_style(GoalState state)
{
    static const Style styles[N_STATES] = {
        [STATE_ACTIVE] = STYLE_ACCENT,   [STATE_COMPLETE] = STYLE_GOOD,
        [STATE_WAITING] = STYLE_NOTABLE, [STATE_BLOCKED] = STYLE_BAD,
        [STATE_PAUSED] = STYLE_NOTABLE,  [STATE_JUDGE_ERROR] = STYLE_BAD,
        [STATE_CLEARED] = STYLE_DIM,
    };
    return styles[state];
}

void goal_headline(Page *page, const Goal *goal)
{
    g_autofree char *state = goal_state_text(goal);
    const Line *line = page_line(page, STYLE_BOLD, "g%d  ", goal->id);
    page_add(page, state_style(goal->standing.state), "%s  ", state);
    g_autofree char *objective =
        text_summary(goal->spec.objective, MAX(page->width - text_width(line->text->str), 10));
    page_add(page, STYLE_PLAIN, "%s", objective);
}

static char *owner_text(const Goal *goal)
{
    const Owner *owner = &goal->owner;
    if (!owner->session)
        return g_strdup("none yet: the next one in this folder takes it");
    return g_strdup_printf("%s %s%s", owner->host, owner->session,
                           owner->released ? ", which has ended" : "");
}

static char *next_command(const Goal *goal)
{
    switch (goal->standing.state) {
    case STATE_ACTIVE:
        if (goal->owner.released)
            return g_strdup_printf("type `/goal resume g%d` in a new session", goal->id);
        return g_strdup_printf("`goalctl history -i g%d` follows it; `goalctl pause g%d` stops it",
                               goal->id, goal->id);
    case STATE_WAITING:
        return g_strdup_printf("send the agent any message, or run `goalctl resume g%d`", goal->id);
    case STATE_JUDGE_ERROR:
        return g_strdup_printf("`goalctl doctor --judge`, then `goalctl resume g%d`", goal->id);
    case STATE_BLOCKED:
        return g_strdup_printf("answer the agent, then `goalctl resume g%d`", goal->id);
    case STATE_PAUSED:
        return g_strdup_printf("`goalctl resume g%d`, or `goalctl clear g%d`", goal->id, goal->id);
    default:
        return g_strdup_printf("`goalctl history g%d`", goal->id);
    }
}

void view_status(Page *page, const Goal *goal)
{
    bool is_live = state_is_live(goal->standing.state);
    g_autofree char *iterations = text_count(goal->iterations, "iteration"),
                    *claims = text_count(goal->claims, "claim");
    g_autofree char *age =
        duration_text(MAX(clock_now() - goal->activity.time, 0) / SECOND * SECOND);
    g_autofree char *progress =
        g_strdup_printf("%s, %s; last activity %s ago", iterations, claims, age);
    g_autofree char *why = goal_explanation(goal), *owner = owner_text(goal),
                    *checks = goal_checks_text(goal), *next = next_command(goal);
    g_autofree char *feedback = text_summary(
        goal->feedback && is_live && !goal->detail ? goal->feedback : "", MAX_FEEDBACK_COLUMNS);
    const struct {
        const char *label, *text;
    } fields[] = {
        { "why", why },
        { "now", goal->activity.doing },
        { "progress", progress },
        { "session", is_live ? owner : NULL },
        { "checks", checks },
        { "judge", goal->spec.settings.judge || goal->owner.host
                       ? goal_judge(goal)
                       : "that of the host that takes it" },
        { "report", is_live ? goal->report : NULL },
        { "shared", is_live && goal->is_shared ? "another goal is active in this checkout" : NULL },
        { "feedback", feedback },
        { "next", next },
    };
    goal_headline(page, goal);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (fields[i].text && *fields[i].text)
            page_field(page, fields[i].label, STYLE_PLAIN, fields[i].text);
}

void view_other_goals(Page *page, const GPtrArray *goals, const Goal *shown)
{
    guint listed = 0, others = 0;
    for (guint i = goals->len; i--;) {
        const Goal *goal = goals->pdata[i];
        if (goal->id == shown->id || ++others > MAX_LISTED)
            continue;
        if (!listed++) {
            page_gap(page);
            page_line(page, STYLE_DIM, "Other goals here:");
        }
        goal_headline(page, goal);
    }
    if (others > listed)
        page_line(page, STYLE_DIM, "and %u older; `goalctl status --all` lists them",
                  others - listed);
}

void view_diagnoses(Page *page, const GPtrArray *diagnoses)
{
    static const Style styles[N_HEALTHS] = {
        [HEALTH_OK] = STYLE_GOOD, [HEALTH_WARNING] = STYLE_NOTABLE, [HEALTH_FAULT] = STYLE_BAD
    };
    EACH (const Diagnosis, diagnosis, diagnoses) {
        page_line(page, styles[diagnosis->health], "%-8s", health_names[diagnosis->health]);
        page_add(page, STYLE_BOLD, "%-11s", diagnosis->topic);
        page_prose(page, STYLE_PLAIN, diagnosis->detail);
        if (diagnosis->cure) {
            page_line(page, STYLE_ACCENT, "%19scure: ", "");
            page_prose(page, STYLE_PLAIN, diagnosis->cure);
        }
    }
}
