/* Whose words a prompt holds. Hosts send their own notices, and what agents wrote, through the same
 * event as what the user types. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

/* How a host opens what it passes on for others. */
#define FRAME                                                                                      \
    "<(?:task-notification|agent-message|teammate-message|cross-session-message|channel source=|"  \
    "subagent_notification)|\\[(?:SYSTEM NOTIFICATION|SCHEDULED TASK)|"                            \
    "# (?:/loop tick|Autonomous loop (?:tick|check))"

/* Any other prompt that is one element with a name like theirs, and nothing else, may be too. */
static Speaker speaker_by_frame(const char *prompt)
{
    g_autofree char *text = text_trim(prompt), *opening = g_strndup(text, strnlen(text, KIB));
    g_autofree char *name = pattern_capture("\\A<([a-z]++(?:-[a-z]++)++)[\\s>]", opening),
                    *closing = name ? g_strdup_printf("</%s>", name) : NULL;
    if (pattern_matches("\\A(?:<system-reminder>\\s*+)?(?:" FRAME ")", opening))
        return SPEAKER_OTHER;
    return name && !g_str_equal(name, SKILL_MARKER) && g_str_has_suffix(text, closing)
               ? SPEAKER_DOUBTFUL
               : SPEAKER_USER;
}

Speaker speaker_of(const cJSON *payload, const Event *event)
{
    const char *prompt = json_text(payload, "prompt");
    if (!prompt || event->is_subagents)
        return SPEAKER_OTHER;
    Speaker speaker = event->session ? echo_speaker(event, prompt) : SPEAKER_USER;
    return speaker == SPEAKER_USER ? speaker_by_frame(prompt) : speaker;
}

static bool expect_listed(const Event *event, const cJSON *tasks, GError **error)
{
    const cJSON *task;
    cJSON_ArrayForEach (task, tasks) {
        const Echo echo = { .text = json_text(task, "prompt"),
                            .recurs = cJSON_IsTrue(json_get(task, "recurring")) };
        if (!echo_expect(event, &echo, error))
            return false;
    }
    return true;
}

/* A Stop lists what is scheduled, but not what fell due during the turn, so the calls count too. A
 * durable task comes from a file, and may be another session's. */
bool claude_expect_echoes(const cJSON *payload, const Event *event, GError **error)
{
    if (event->kind == EVENT_TOOL) {
        const char *tool = json_text(payload, "tool_name");
        const cJSON *response = json_get(payload, "tool_response");
        const Echo echo = { json_text(json_get(payload, "tool_input"), "prompt"),
                            json_text(payload, "tool_use_id"),
                            cJSON_IsTrue(json_get(response, "recurring")) };
        return !tool || !response || !g_strv_contains(LIST("CronCreate", "ScheduleWakeup"), tool) ||
               echo_expect(event, &echo, error);
    }
    g_autofree char *path = g_build_filename(event->dir, ".claude/scheduled_tasks.json", NULL);
    g_autoptr(cJSON) durable = json_read_object(path, NULL);
    return expect_listed(event, json_get(payload, "session_crons"), error) &&
           expect_listed(event, json_get(durable, "tasks"), error);
}

/* Any agent can send input to the session's first, itself included. It may arrive before the call
 * has ended, so the call is seen beforehand; and afterwards, in case that hook is not trusted. */
bool codex_expect_echoes(const cJSON *payload, const Event *event, GError **error)
{
    const cJSON *item, *input = json_get(payload, "tool_input");
    const char *tool = json_text(payload, "tool_name"), *target = json_text(input, "target"),
               *call = json_text(payload, "tool_use_id");
    if (!tool || !g_str_has_suffix(tool, "send_input") ||
        (target && g_uuid_string_is_valid(target) && g_ascii_strcasecmp(target, event->session)))
        return true;
    g_autoptr(GString) text = g_string_new(json_text(input, "message"));
    cJSON_ArrayForEach (item, json_get(input, "items"))
        if (json_text(item, "text"))
            g_string_append(text, json_text(item, "text"));
    return echo_expect(event, &(Echo){ .text = text->str, .call = call }, error);
}
