/* Which goals are a session's, and which it may take. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/model/owner.h"

#define ADOPTION_WINDOW HOUR

/* A hook runs beside its host, and in no sandbox. So a session that it cannot see was in another
 * container, most likely this one before a restart. */
static bool has_left(const Goal *goal)
{
    const Owner *owner = &goal->owner;
    return owner_is_gone(owner) ||
           (owner->session && !owner_is_run(owner) && process_is_unseen(owner->process));
}

static bool shares_folder(const Goal *goal, const Workspace *workspace)
{
    return path_is_within(goal->spec.dir, workspace->place->dir) ||
           path_is_within(workspace->place->dir, goal->spec.dir);
}

static bool is_agents_start(const Event *event)
{
    return event->kind == EVENT_TOOL && event->command &&
           pattern_matches("goalctl['\"]? +start\\b", event->command);
}

/* Whether this event may take a goal that is not its session's. */
static bool may_adopt(const Goal *goal, const Event *event)
{
    if (!goal_is_active(goal) && goal->standing.state != STATE_WAITING)
        return false;
    if (!goal->owner.session)
        return event->kind == EVENT_SESSION_START || event->kind == EVENT_STOP ||
               is_agents_start(event) ||
               (event->kind == EVENT_PROMPT && event->request.kind == REQUEST_MESSAGE);
    return event->kind == EVENT_SESSION_START && has_left(goal) &&
           clock_now() - goal->activity.time < ADOPTION_WINDOW;
}

/* Two sessions may race for it, so the question is asked again under the write lock. */
static bool adopt(Workspace *workspace, Goal *goal, const Event *event, GError **error)
{
    const Owner owner = owner_of_event(event);
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    if (owner_is_session(&goal->owner, event) || may_adopt(goal, event)) {
        if (goal_is_active(goal))
            goal_end_rest(workspace, goal);
        goal->activity.needs_briefing |= !owner_is_session(&goal->owner, event);
        goal->activity.subagents = goal->activity.subagent_stops = 0;
        ledger_set_activity(workspace->ledger, goal);
        goal_set_owner(workspace, goal, &owner);
    }
    return workspace_commit(workspace, error);
}

/* A session that comes back does so in a new process. */
static bool has_returned(const Goal *goal, const Event *event)
{
    if (event->kind == EVENT_SESSION_END || event->kind == EVENT_TOOL)
        return event->kind == EVENT_TOOL && goal->owner.released;
    return has_left(goal) ||
           (event->kind == EVENT_SESSION_START && (goal->owner.process.pid != process_host().pid ||
                                                   !process_is_alive(goal->owner.process)));
}

GPtrArray *session_goals(Workspace *workspace, const Event *event, GPtrArray *adopted,
                         GPtrArray *notices, GError **error)
{
    g_autoptr(GPtrArray) live = ledger_goals(workspace->ledger, GOALS_LIVE), owned = goals_new();
    if (!ledger_ok(workspace->ledger, error))
        return NULL;
    bool is_busy = false;
    EACH (Goal, goal, live) {
        if (owner_is_session(&goal->owner, event) && has_returned(goal, event) &&
            !adopt(workspace, goal, event, error))
            return NULL;
        is_busy |= owner_is_session(&goal->owner, event) && goal_is_active(goal) &&
                   !is_agents_start(event);
    }
    /* One at a time, so that sessions that restart side by side each get one. */
    EACH (Goal, goal, live) {
        if (!is_busy && !owner_is_session(&goal->owner, event) && shares_folder(goal, workspace) &&
            may_adopt(goal, event)) {
            bool is_at_work = event->kind == EVENT_STOP || event->kind == EVENT_TOOL;
            if (!goal_renew_baseline(workspace, goal,
                                     is_at_work ? ADOPTER_AT_WORK : ADOPTER_AT_REST, error) ||
                !adopt(workspace, goal, event, error))
                return NULL;
            is_busy = owner_is_session(&goal->owner, event);
            if (is_busy)
                g_ptr_array_add(adopted, goal_ref(goal));
        }
        if (owner_is_session(&goal->owner, event))
            g_ptr_array_add(owned, goal_ref(goal));
        else if (event->kind == EVENT_SESSION_START && shares_folder(goal, workspace) &&
                 (!goal->owner.session || has_left(goal)))
            notices_add(notices, NOTICE_ORPHAN, goal, NULL);
    }
    return g_steal_pointer(&owned);
}

static char *folders_file(const Event *event)
{
    g_autofree char *key = g_strconcat(event->host, " ", event->session, NULL);
    return user_state_path("sessions", key);
}

GPtrArray *session_other_folders(const Event *event)
{
    g_autofree char *path = folders_file(event);
    g_autoptr(GString) text = file_read(path, 64 * KIB, NULL);
    return text ? strings_split(text->str, text->len, '\n') : strings_new();
}

bool session_add_folder(const Event *event, const char *dir, GError **error)
{
    g_autoptr(GPtrArray) folders = session_other_folders(event);
    g_autoptr(GString) text = g_string_new(NULL);
    EACH (const char, folder, folders)
        if (!g_str_equal(folder, dir))
            g_string_append_printf(text, "%s\n", folder);
    g_string_append_printf(text, "%s\n", dir);
    g_autofree char *path = folders_file(event);
    return file_write(path, text->str, 0600, error);
}
