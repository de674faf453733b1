/* What the user types into a session. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/goal/start.h"
#include "meter.h"

#define MAX_STATUSES 5

static void add_warnings(GPtrArray *notices, const GPtrArray *warnings)
{
    EACH (const char, warning, warnings)
        notices_add(notices, NOTICE_WARNING, NULL, warning);
}

void prompt_take_goal(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices)
{
    g_autoptr(GPtrArray) warnings = strings_new();
    meter_start(workspace, goal, event);
    warn_of_uncounted_session(workspace, goal, warnings);
    add_warnings(notices, warnings);
}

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
    Notice *notice = notices_add(notices, NOTICE_STARTED, goal, NULL);
    notice->is_elsewhere = is_elsewhere;
    add_warnings(notices, warnings);
    g_autoptr(Workspace) workspace = workspace_open(goal->spec.dir, LEDGER_WRITE, NULL);
    if (!workspace || !workspace->ledger)
        return;
    notice_complete(workspace, notice);
    prompt_take_goal(workspace, goal, event, notices);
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

/* An agent can start a session of its own, and type into that. */
static bool check_owner(const Goal *goal, const Event *event, GError **error)
{
    const Owner *owner = &goal->owner;
    return !owner->session || owner_is_session(owner, event) || owner_is_gone(owner) ||
           failure(error,
                   "g%d was not amended: it belongs to another session; amend it there, or with "
                   "`goalctl amend` in a terminal",
                   goal->id);
}

static bool amend(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                  GError **error)
{
    const AmendOptions options = { event->request.text, event->request.flags, event->dir,
                                   event->stop_timeout };
    g_autoptr(GPtrArray) warnings = strings_new();
    if (!check_owner(goal, event, error) || !goal_amend(workspace, goal, &options, warnings, error))
        return false;
    g_autofree char *checks = goal_checks_text(goal),
                    *text = g_strdup_printf("goal g%d is amended. Checks: %s. Judge: %s.", goal->id,
                                            checks, goal_judge(goal));
    notices_add(notices, NOTICE_WARNING, NULL, text);
    add_warnings(notices, warnings);
    return true;
}

/* The prompt begins a turn, so the agent can hear of the amendment at once. */
static bool tell_of_amendment(Workspace *workspace, Goal *goal, const Event *event,
                              GPtrArray *notices, GError **error)
{
    if (!goal_is_active(goal) || !owner_is_session(&goal->owner, event))
        return notices_add(notices, NOTICE_STATUS, goal, NULL);
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    goal_interrupt(workspace, goal);
    goal->activity.needs_briefing = false;
    goal->activity.subagents = goal->activity.subagent_stops = 0;
    ledger_set_activity(workspace->ledger, goal);
    return workspace_commit(workspace, error) &&
           notices_add(notices, NOTICE_BRIEFING, goal, "The user has just amended the goal.");
}

static Verb verb_of(RequestKind kind)
{
    switch (kind) {
    case REQUEST_PAUSE:
        return VERB_PAUSE;
    case REQUEST_RESUME:
        return VERB_RESUME;
    case REQUEST_AMEND:
        return VERB_AMEND;
    default:
        return VERB_CLEAR;
    }
}

static bool control(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                    GError **error)
{
    Verb verb = verb_of(event->request.kind);
    if ((verb == VERB_RESUME && !goal_is_here(workspace, goal, error)) ||
        (event->request.flags && !amend(workspace, goal, event, notices, error)))
        return false;
    if (verb == VERB_AMEND)
        return tell_of_amendment(workspace, goal, event, notices, error);
    const Owner adopter = owner_of_event(event);
    mailbox_drop_claim(goal, NULL);
    if (!goal_control(workspace, goal, verb, &adopter, error))
        return false;
    notices_add(notices, verb == VERB_RESUME ? NOTICE_BRIEFING : NOTICE_STATUS, goal, NULL);
    if (verb != VERB_RESUME)
        return true;
    prompt_take_goal(workspace, goal, event, notices);
    return mailbox_prepare(goal, error);
}

bool prompt_control(Workspace *workspace, const Event *event, GPtrArray *notices, GError **error)
{
    const Request *request = &event->request;
    g_autofree char *name = request->goal ? g_strdup_printf("g%d", request->goal) : NULL;
    if (request->kind == REQUEST_STATUS)
        return show_status(workspace, name, notices, error);
    g_autoptr(Goal) goal =
        goal_choose(workspace, verb_of(request->kind), name, event->session, error);
    if (!goal && request->kind == REQUEST_AMEND)
        g_prefix_error(error, "nothing was amended (put -- before an objective that starts with "
                              "that word): ");
    g_autoptr(GError) problem = NULL;
    if (goal && !control(workspace, goal, event, notices, &problem) && problem)
        notices_add(notices, NOTICE_REFUSED, NULL, problem->message);
    return goal;
}

bool prompt_deliver(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                    GError **error)
{
    bool is_stop_word = event->request.kind == REQUEST_STOP_WORD;
    g_autofree char *message = text_abridge(event->request.text, MAX_AGENT_TEXT);
    mailbox_drop_claim(goal, NULL);
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    GoalState before = goal->standing.state;
    if (before == STATE_ACTIVE || before == STATE_WAITING)
        goal_interrupt(workspace, goal);
    if (!is_stop_word)
        ledger_add_message(workspace->ledger, goal, message);
    goal_step(workspace, goal, (Step){ .kind = is_stop_word ? STEP_PAUSE : STEP_MESSAGE }, NULL);
    bool briefs = goal_is_active(goal) && (goal->activity.needs_briefing || before != STATE_ACTIVE);
    if (goal_is_active(goal))
        goal->activity.needs_briefing = false;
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
