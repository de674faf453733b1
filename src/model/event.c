#include "goalctl/model/event.h"

/* Devin and Codex keep /goal for loops of their own. */
const char *trigger_in(const char *host)
{
    if (g_strcmp0(host, "codex") == 0)
        return "$goal";
    return g_strcmp0(host, "claude") == 0 ? "/goal" : "/goalctl";
}

void request_clear(Request *request)
{
    g_free(request->text);
    cJSON_Delete(request->flags);
}

void event_clear(Event *event)
{
    g_free(event->host);
    g_free(event->session);
    g_free(event->dir);
    request_clear(&event->request);
    g_free(event->warning);
    g_free(event->command);
    g_free(event->output);
    g_free(event->workdir);
    g_free(event->last_message);
    g_free(event->background_task);
    g_free(event->transcript);
}

static void notice_free(void *data)
{
    Notice *notice = data;
    goal_unref(notice->goal);
    g_free(notice->text);
    g_clear_pointer(&notice->additions, g_ptr_array_unref);
    criteria_free(notice->criteria);
    g_free(notice->feedback);
    g_free(notice->open_feedback);
    g_free(notice);
}

bool notice_instructs(const Notice *notice)
{
    return notice->kind == NOTICE_STARTED || notice->kind == NOTICE_BRIEFING ||
           notice->kind == NOTICE_CONTINUE;
}

GPtrArray *notices_new(void)
{
    return g_ptr_array_new_with_free_func(notice_free);
}

Notice *notices_add(GPtrArray *notices, NoticeKind kind, Goal *goal, const char *text)
{
    Notice *notice = g_new(Notice, 1);
    *notice =
        (Notice){ .kind = kind, .goal = goal ? goal_ref(goal) : NULL, .text = g_strdup(text) };
    g_ptr_array_add(notices, notice);
    return notice;
}

Millis stop_allowance(Millis stop_timeout)
{
    return stop_timeout - MIN(15 * SECOND, stop_timeout / 10);
}
