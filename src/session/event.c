/* Routes a hook's event to the goals of its session. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "meter.h"
#include "work_trees.h"

static bool release(Workspace *workspace, Goal *goal, const Event *event, GError **error)
{
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    if (owner_is_session(&goal->owner, event)) {
        goal->owner.released = true;
        ledger_add_owner(workspace->ledger, goal);
    }
    return workspace_commit(workspace, error);
}

static bool handle_for_goal(Workspace *workspace, Goal *goal, const Event *event,
                            GPtrArray *notices, GError **error)
{
    if (event->kind == EVENT_SESSION_END)
        return release(workspace, goal, event, error);
    if (event->request.kind == REQUEST_MESSAGE || event->request.kind == REQUEST_STOP_WORD)
        return prompt_deliver(workspace, goal, event, notices, error);
    if (event->is_doubtful)
        notices_add(
            notices, NOTICE_WARNING, NULL,
            "that prompt looks like the host's or the agent's own, so it controls nothing and the judge will not "
            "hear it. If you typed it, begin it with other words.");
    if (!goal_is_active(goal)) {
        if (event->kind == EVENT_SESSION_START)
            notices_add(notices, NOTICE_ENDED, goal, NULL);
        return true;
    }
    if (event->kind == EVENT_STOP)
        return goal_handle_stop(workspace, goal, event, notices, error);
    return activity_record(workspace, goal, event, notices, error);
}

static void report(GPtrArray *notices, const Event *event, const Goal *goal, const GError *error)
{
    g_assert(error);
    g_autofree char *subject = goal ? g_strdup_printf("g%d", goal->id) : g_strdup("any goal here");
    g_autofree char *text = event->kind == EVENT_STOP
                                ? g_strdup_printf("%s. The agent may stop, and %s stands as it was "
                                                  "last recorded; see `goalctl doctor`",
                                                  error->message, subject)
                                : g_strdup(error->message);
    notices_add(notices, NOTICE_WARNING, NULL, text);
}

/* Tool calls are many, so transcripts are read only between them. */
static void count_tokens(Workspace *workspace, const GPtrArray *goals, const Event *event)
{
    if (event->kind == EVENT_TOOL)
        return;
    EACH (Goal, goal, goals)
        meter_start(workspace, goal, event);
    meter_read(workspace, event);
}

static void handle_in(Workspace *workspace, const Event *event, GPtrArray *notices)
{
    if (!workspace->ledger)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) adopted = goals_new(),
                         goals = session_goals(workspace, event, adopted, notices, &error);
    if (!goals) {
        report(notices, event, NULL, error);
        return;
    }
    EACH (Goal, goal, adopted)
        prompt_take_goal(workspace, goal, event, notices);
    count_tokens(workspace, goals, event);
    EACH (Goal, goal, goals) {
        if (!handle_for_goal(workspace, goal, event, notices, &error))
            report(notices, event, goal, error);
        g_clear_error(&error);
    }
    if (event->kind == EVENT_STOP && goals->len)
        meter_read(workspace, event); /* the turn's last answer may have been written meanwhile */
}

static bool is_inside_own_child(const Event *event)
{
    const char *guard = g_getenv(INSIDE_VARIABLE);
    g_autoptr(Place) place = guard ? place_find(event->dir, NULL) : NULL;
    return place && g_str_equal(guard, place->state_dir);
}

static bool is_control(const Request *request)
{
    return request->kind >= REQUEST_STATUS && request->kind <= REQUEST_AMEND;
}

/* Gives true if that was the place for a control. */
static bool handle_at(Workspace *workspace, const Event *event, bool is_elsewhere,
                      GPtrArray *notices, GError **error)
{
    guint before = notices->len;
    bool is_done = false;
    if (is_control(&event->request)) {
        meter_read(workspace, event);
        is_done = prompt_control(workspace, event, notices, error);
    } else {
        handle_in(workspace, event, notices);
    }
    for (guint added = before; added < notices->len; added++) {
        Notice *notice = notices->pdata[added];
        notice->is_elsewhere = is_elsewhere;
        notice_complete(workspace, notice);
    }
    return is_done;
}

/* A control goes to the first workspace that has a goal for it: the newest elsewhere, then home. */
static void handle_everywhere(const Event *event, GPtrArray *notices)
{
    g_autoptr(GError) homeless = NULL, error = NULL;
    g_autoptr(Workspace) home = workspace_open(event->dir, LEDGER_WRITE, &homeless);
    g_autoptr(GPtrArray) folders = session_other_folders(event), roots = strings_new();
    if (home) {
        work_trees_add_folders(home, event, folders);
        g_ptr_array_add(roots, g_strdup(home->place->root));
    }
    for (guint i = folders->len; i--;) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(Workspace) workspace = workspace_open(folders->pdata[i], LEDGER_WRITE, &problem);
        if (!workspace && !is_control(&event->request) && file_exists(folders->pdata[i]))
            report(notices, event, NULL, problem);
        if (!workspace || strings_contain(roots, workspace->place->root))
            continue;
        g_ptr_array_add(roots, g_strdup(workspace->place->root));
        if (handle_at(workspace, event, true, notices, &problem))
            return;
    }
    if (home && handle_at(home, event, false, notices, &error))
        return;
    const GError *cause = home ? error : homeless;
    if (cause && is_control(&event->request))
        notices_add(notices, NOTICE_REFUSED, NULL, cause->message);
    else if (!home && file_exists(event->dir))
        report(notices, event, NULL, homeless);
}

GPtrArray *goal_handle_event(const Event *event)
{
    GPtrArray *notices = notices_new();
    const Request *request = &event->request;
    if (event->kind == EVENT_IGNORED || is_inside_own_child(event))
        return notices;
    if (event->warning)
        notices_add(notices, NOTICE_WARNING, NULL, event->warning);
    if (event->kind == EVENT_AGENT_MESSAGE)
        return notices;
    if (request->kind == REQUEST_INVALID)
        notices_add(notices, NOTICE_REFUSED, NULL, request->text);
    else if (!event->session && (request->kind == REQUEST_START || is_control(request)))
        notices_add(
            notices, NOTICE_REFUSED, NULL,
            "the host sent no session id, so no goal can belong to this session; update the host");
    else if (request->kind == REQUEST_START)
        prompt_start_goal(event, notices);
    else if (event->session)
        handle_everywhere(event, notices);
    return notices;
}
