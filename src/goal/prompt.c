/* What the user types into a session. */
#include "internal.h"

#include "goalctl/base/text.h"

#define MAX_STATUSES 5

void prompt_start_goal(const Event *event, GPtrArray *notices)
{
    g_autoptr(GPtrArray) warnings = strings_new();
    g_autoptr(GError) error = NULL;
    const StartOptions options = {
        .dir = event->dir,
        .objective = event->request.text,
        .flags = event->request.flags,
        .obeys_environment = true,
        .owner = owner_of_event(event),
        .stop_timeout = event->stop_timeout,
    };
    g_autoptr(Goal) goal = goal_start(&options, warnings, &error);
    if (!goal) {
        g_prefix_error(&error, "no goal was started: ");
        notices_add(notices, NOTICE_REFUSED, NULL, error->message);
        return;
    }
    g_autoptr(Place) home = place_find(event->dir, NULL);
    bool is_elsewhere = !home || !g_str_equal(home->root, goal->spec.root);
    if (is_elsewhere && !session_add_folder(event, goal->spec.root, &error))
        strings_addf(warnings, "the hooks will not find g%d: %s", goal->id, error->message);
    notices_add(notices, NOTICE_STARTED, goal, NULL)->is_elsewhere = is_elsewhere;
    EACH (const char, warning, warnings)
        notices_add(notices, NOTICE_WARNING, NULL, warning);
}

static bool show_status(Workspace *workspace, const char *name, GPtrArray *notices, GError **error)
{
    g_autoptr(GPtrArray) goals = goals_list(workspace, error);
    if (!goals)
        return false;
    guint before = notices->len;
    for (guint i = goals->len; !name && i-- && notices->len - before < MAX_STATUSES;)
        if (state_is_live(((Goal *)goals->pdata[i])->standing.state))
            notices_add(notices, NOTICE_STATUS, goals->pdata[i], NULL);
    if (notices->len > before)
        return true;
    g_autoptr(Goal) goal = goal_find(workspace, name, error);
    return goal && notices_add(notices, NOTICE_STATUS, goal, NULL);
}

bool prompt_control(Workspace *workspace, const Event *event, GPtrArray *notices, GError **error)
{
    const Request *request = &event->request;
    g_autofree char *name = request->goal ? g_strdup_printf("g%d", request->goal) : NULL;
    if (request->kind == REQUEST_STATUS)
        return show_status(workspace, name, notices, error);
    Verb verb = request->kind == REQUEST_PAUSE    ? VERB_PAUSE
                : request->kind == REQUEST_RESUME ? VERB_RESUME
                                                  : VERB_CLEAR;
    g_autoptr(Goal) goal = goal_choose(workspace, verb, name, event->session, error);
    if (!goal || (verb == VERB_RESUME && !goal_is_here(workspace, goal, error)))
        return false;
    const Owner adopter = owner_of_event(event);
    mailbox_drop_claim(goal, NULL);
    if (!goal_control(workspace, goal, verb, &adopter, error))
        return false;
    notices_add(notices, verb == VERB_RESUME ? NOTICE_BRIEFING : NOTICE_STATUS, goal, NULL);
    return verb != VERB_RESUME || mailbox_prepare(goal, error);
}

bool prompt_deliver(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                    GError **error)
{
    bool is_stop_word = event->request.kind == REQUEST_STOP_WORD;
    g_autofree char *brief = text_abridge(event->request.text, MAX_AGENT_TEXT);
    g_autofree char *message = masker_apply(workspace_masker(workspace), brief);
    mailbox_drop_claim(goal, NULL);
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    GoalState before = goal->standing.state;
    if (!is_stop_word)
        ledger_add_message(workspace->ledger, goal, message);
    goal_step(workspace, goal, (Step){ .kind = is_stop_word ? STEP_PAUSE : STEP_MESSAGE }, NULL);
    bool briefs = goal_is_active(goal) && (goal->activity.needs_briefing || before != STATE_ACTIVE);
    if (goal_is_active(goal)) {
        goal->activity.time = clock_now();
        goal->activity.needs_briefing = false;
    }
    goal->activity.subagents = goal->activity.subagent_stops = 0;
    ledger_set_activity(workspace->ledger, goal);
    if (!workspace_commit(workspace, error))
        return false;
    if (briefs)
        notices_add(notices, NOTICE_BRIEFING, goal, NULL);
    else if (goal->standing.state != before)
        notices_add(notices, NOTICE_STATUS, goal, NULL);
    else if (before == STATE_BLOCKED && !is_stop_word)
        notices_add(notices, NOTICE_ENDED, goal,
                    NULL); /* this may be the answer: say how to go on */
    return true;
}
