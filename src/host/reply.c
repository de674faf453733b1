/* From notices to words, and from words to the one JSON object that every host accepts. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/host/wording.h"

#include <string.h>

#define MAX_TO_USER (2 * KIB)

static char *standing_text(const Notice *notice, const char *trigger)
{
    const Goal *goal = notice->goal;
    g_autofree char *state = goal_state_text(goal),
                    *objective = text_summary(goal->spec.objective, 120);
    g_autofree char *explanation = goal_explanation(goal), *why = text_summary(explanation, 700),
                    *iterations = text_count(goal->iterations, "iteration");
    GString *out = g_string_new(NULL);
    g_string_printf(out, "goal g%d is %s after %s: \"%s\"", goal->id, state, iterations, objective);
    if (notice->kind == NOTICE_ORPHAN)
        g_string_append(out, "\nNo session is working on it.");
    for (const char *const *line = LIST(why, notice->text ? notice->text : ""); *line; line++)
        if (**line)
            g_string_append_printf(out, "\n%s", *line);
    if (!trigger)
        return g_string_free(out, false);
    if (goal->standing.state == STATE_WAITING && notice->kind != NOTICE_ORPHAN)
        g_string_append(out, "\nSend any message to wake it.");
    else if (state_is_live(goal->standing.state) &&
             (goal->standing.state != STATE_ACTIVE || notice->kind == NOTICE_ORPHAN))
        g_string_append_printf(out, "\nTo go on, type `%s resume g%d`; to drop it, `%s clear g%d`.",
                               trigger, goal->id, trigger, goal->id);
    return g_string_free(out, false);
}

static void add_paragraph(GString *out, const char *text)
{
    g_string_append_printf(out, "%s%s", out->len ? "\n\n" : "", text);
}

char *wording_for_user(const GPtrArray *notices, const char *trigger)
{
    g_autoptr(GString) out = g_string_new(NULL);
    EACH (const Notice, notice, notices) {
        g_autofree char *text = NULL;
        if (notice->kind == NOTICE_STARTED) {
            g_autofree char *checks = goal_checks_text(notice->goal),
                            *judges = goal_judges_text(notice->goal);
            g_autofree char *count =
                notice->criteria ? g_strdup_printf(" Criteria: %u.", notice->criteria->all->len)
                                 : NULL;
            text = g_strdup_printf("goal g%d has started. Checks: %s. Judge: %s.%s",
                                   notice->goal->id, checks, judges, count ? count : "");
        } else if (!notice_instructs(notice)) {
            text = notice->goal ? standing_text(notice, trigger) : g_strdup(notice->text);
        }
        if (text)
            g_string_append_printf(out, "%sgoalctl: %s", out->len ? "\n" : "", text);
    }
    g_autofree char *printable = text_printable(out->str);
    return out->len ? text_abridge(printable, MAX_TO_USER) : NULL;
}

static size_t count_orders(const GPtrArray *notices)
{
    size_t count = 0;
    EACH (const Notice, notice, notices)
        count += notice_instructs(notice);
    return count;
}

static char *orders_of(const GPtrArray *notices, const Verbs *verbs, size_t max)
{
    size_t count = count_orders(notices);
    g_autoptr(GString) out = g_string_new(NULL);
    EACH (const Notice, notice, notices) {
        g_autofree char *text = notice_instructs(notice)
                                    ? instructions_for(notice, verbs, max / count - strlen("\n\n"))
                                    : NULL;
        if (text)
            add_paragraph(out, text);
    }
    return out->len ? text_abridge(out->str, max) : NULL;
}

char *wording_for_agent(const GPtrArray *notices, const char *program)
{
    return orders_of(notices, &(Verbs){ .program = program }, G_MAXSIZE / 4);
}

/* Settings from an earlier `install` approve the other verbs only. An agent that used this one
 * would stand still until the user came back to allow it. */
static bool lacks_progress(const Event *event)
{
    const Host *host = host_find(event->host, NULL);
    bool has_done = false;
    for (Scope scope = SCOPE_USER; host && scope <= SCOPE_PROJECT; scope++) {
        g_autofree char *path = config_path(host, scope, event->dir);
        g_autoptr(cJSON) config = json_read_object(path, NULL);
        if (config_approves(config, host, "progress"))
            return false;
        has_done |= config_approves(config, host, "done");
    }
    return has_done;
}

static char *words_for_user(const Event *event, const GPtrArray *notices)
{
    return notices->len ? wording_for_user(notices, trigger_in(event->host)) : NULL;
}

/* Some hosts show the user nothing of a hook's, so the agent is asked to pass it on. */
static void add_asides(GString *out, const Event *event, const GPtrArray *notices)
{
    g_autoptr(GPtrArray) asides = g_ptr_array_new();
    EACH (Notice, notice, notices)
        if (!notice_instructs(notice))
            g_ptr_array_add(asides, notice);
    g_autofree char *words = event->kind == EVENT_STOP ? NULL : words_for_user(event, asides);
    if (!words)
        return;
    bool is_whole_answer = asides->len == notices->len && event->kind == EVENT_PROMPT &&
                           event->request.kind > REQUEST_MESSAGE;
    g_string_append_printf(out, "Pass this on to the user%s:\n%s",
                           is_whole_answer ? ", then end your turn and do nothing else" : "",
                           words);
}

static char *words_for_agent(const Event *event, const GPtrArray *notices, const char *program)
{
    g_autoptr(GString) asides = g_string_new(NULL);
    add_asides(asides, event, notices);
    const Verbs verbs = { program, count_orders(notices) && lacks_progress(event) };
    g_autofree char *orders = orders_of(notices, &verbs, MAX_INJECTED - asides->len);
    g_autoptr(GString) out = g_string_new(orders);
    if (asides->len)
        add_paragraph(out, asides->str);
    return out->len ? text_abridge(out->str, MAX_INJECTED) : NULL;
}

/* Codex fails a hook for any key beyond these, and context on a Stop keeps Claude Code going. */
Reply host_reply(const Event *event, const GPtrArray *notices, const char *program)
{
    Reply reply = { .to_user = words_for_user(event, notices) };
    bool is_stop = event->kind == EVENT_STOP;
    if (!is_stop && event->kind != EVENT_SESSION_START && event->kind != EVENT_PROMPT &&
        event->kind != EVENT_TOOL)
        return reply;
    g_autoptr(GPtrArray) heard = g_ptr_array_new();
    EACH (Notice, notice,
          notices) /* a lasting fault would otherwise be repeated at every tool call */
        if (event->kind != EVENT_TOOL || notice_instructs(notice))
            g_ptr_array_add(heard, notice);
    g_autofree char *to_agent = words_for_agent(event, heard, program);
    g_autoptr(cJSON) object = cJSON_CreateObject();
    if (to_agent && is_stop) {
        json_add_text(object, "decision", "block");
        json_add_text(object, "reason", to_agent);
    } else if (to_agent) {
        cJSON *specific = cJSON_AddObjectToObject(object, "hookSpecificOutput");
        json_add_text(specific, "hookEventName", event->name);
        json_add_text(specific, "additionalContext", to_agent);
    }
    if (reply.to_user && event->kind != EVENT_TOOL)
        json_add_text(object, "systemMessage", reply.to_user);
    reply.json = object->child ? json_print(object) : NULL;
    return reply;
}

void reply_clear(Reply *reply)
{
    g_free(reply->json);
    g_free(reply->to_user);
}
