/* What comes in from a host, and what goes back to people. */
#include "goalctl/model.h"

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
    g_free(event->command);
    g_free(event->output);
    g_free(event->last_message);
}

static void notice_free(void *data)
{
    Notice *notice = data;
    goal_unref(notice->goal);
    g_free(notice->text);
    g_free(notice);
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

static void diagnosis_free(void *data)
{
    Diagnosis *diagnosis = data;
    g_free(diagnosis->topic);
    g_free(diagnosis->detail);
    g_free(diagnosis->cure);
    g_free(diagnosis);
}

GPtrArray *diagnoses_new(void)
{
    return g_ptr_array_new_with_free_func(diagnosis_free);
}

void diagnoses_add(GPtrArray *diagnoses, Health health, const char *topic, const char *cure,
                   const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis =
        (Diagnosis){ health, g_strdup(topic), g_strdup_vprintf(format, args), g_strdup(cure) };
    va_end(args);
    g_ptr_array_add(diagnoses, diagnosis);
}
