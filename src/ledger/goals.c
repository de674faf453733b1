#include "internal.h"

#include "goalctl/base/presence.h"
#include "goalctl/ledger/branches.h"
#include "goalctl/model/owner.h"

#include <string.h>

#define LAST_OF_GOAL " WHERE goal = ? ORDER BY id DESC LIMIT 1"

const char *work_tree_key(const Place *place)
{
    return place->git_dir && path_is_within(place->git_dir, place->common_dir)
               ? place->git_dir + strlen(place->common_dir)
               : "";
}

static void load_standing(Ledger *ledger, Goal *goal)
{
    g_auto(Rows) row =
        QUERY(ledger,
              "SELECT state, reason, detail, open_claim, since, waited, stops, claims, idle, stuck,"
              " attempts, timeouts, blocked_verdicts, blocked_claims, toolless, voids,"
              " earlier_tokens FROM standing" LAST_OF_GOAL,
              NUMBER(goal->id));
    if (!rows_next(&row))
        return;
    Counters *counters = &goal->standing.counters;
    goal->standing.state = TAKE_ENUM(&row, state_names);
    goal->standing.reason = TAKE_ENUM(&row, reason_names);
    g_free(goal->detail);
    goal->detail = take_copy(&row);
    goal->standing.open_claim = take_number(&row);
    counters->since = take_number(&row);
    counters->waited = take_number(&row);
    int *const counts[] = { &counters->stops,
                            &counters->claims,
                            &counters->idle,
                            &counters->stuck,
                            &counters->attempts,
                            &counters->timeouts,
                            &counters->blocked_verdicts,
                            &counters->blocked_claims,
                            &counters->toolless,
                            &counters->voids };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        *counts[i] = take_int(&row);
    counters->earlier_tokens = take_number(&row);
}

static void load_owner(Ledger *ledger, Goal *goal)
{
    g_auto(Rows) row = QUERY(
        ledger, "SELECT host, session, pid, started, released, pid_space FROM owner" LAST_OF_GOAL,
        NUMBER(goal->id));
    if (!rows_next(&row))
        return;
    Owner *owner = &goal->owner;
    g_free(owner->host);
    g_free(owner->session);
    owner->host = take_copy(&row);
    owner->session = take_copy(&row);
    owner->process.pid = take_int(&row);
    owner->process.started = take_number(&row);
    owner->released = take_int(&row);
    owner->process.pid_space = take_number(&row);
    if (!owner->released && owner_is_run(owner) && process_is_unseen(owner->process))
        owner->released = presence_has_ended(ledger->place->state_dir, owner->process);
}

/* A goal that named no judge keeps that of the first host to take it. */
static void load_first_host(Ledger *ledger, Goal *goal)
{
    g_auto(Rows) row =
        QUERY(ledger, "SELECT host FROM owner WHERE goal = ? AND host NOT NULL ORDER BY id LIMIT 1",
              NUMBER(goal->id));
    if (rows_next(&row))
        goal->spec.settings.judge = take_copy(&row);
}

static void load_activity(Ledger *ledger, Goal *goal)
{
    g_auto(Rows) row =
        QUERY(ledger,
              "SELECT time, tool_calls, subagents, subagent_stops, needs_briefing, doing,"
              " worked, coalesce(agent, ?2), coalesce(judge, ?2)"
              " FROM activity LEFT JOIN spending USING (goal) WHERE goal = ?1",
              NUMBER(goal->id), NUMBER(UNKNOWN));
    if (!rows_next(&row))
        return;
    Activity *activity = &goal->activity;
    activity->time = take_number(&row);
    activity->tool_calls = take_int(&row);
    activity->subagents = take_int(&row);
    activity->subagent_stops = take_int(&row);
    activity->needs_briefing = take_int(&row);
    g_free(activity->doing);
    activity->doing = take_copy(&row);
    goal->cost.working_time = take_number(&row);
    goal->cost.agent_tokens = take_number(&row);
    goal->cost.judge_tokens = take_number(&row);
}

static void load_progress(Ledger *ledger, Goal *goal)
{
    g_auto(Rows) row =
        QUERY(ledger,
              "SELECT n, tree, "
              " (SELECT count(*) FROM claim WHERE goal = ?1 AND kind IN ('done', 'blocked')),"
              " (SELECT feedback FROM decision WHERE goal = ?1 AND outcome NOT NULL"
              " ORDER BY n DESC LIMIT 1),"
              " (SELECT max(id) FROM amendment WHERE goal = ?1)"
              " FROM iteration WHERE goal = ?1 ORDER BY n DESC LIMIT 1",
              NUMBER(goal->id));
    if (!rows_next(&row))
        return;
    goal->iterations = take_int(&row);
    goal->tree = object_id(take_text(&row));
    goal->claims = take_int(&row);
    g_free(goal->feedback);
    goal->feedback = take_copy(&row);
    goal->is_outdated = take_number(&row) != goal->amendment;
}

void ledger_refresh_branch(Ledger *ledger, Goal *goal)
{
    g_auto(Rows) row =
        QUERY(ledger,
              "SELECT is_of_queue, name, work_tree, start, result, is_spent,"
              " is_set_aside, problem, base_goal, left_out, is_dropped FROM branch WHERE goal = ?",
              NUMBER(goal->id));
    if (!rows_next(&row))
        return;
    branch_free(goal->branch);
    Branch *branch = goal->branch = g_new(Branch, 1);
    branch->is_of_queue = take_int(&row);
    branch->name = take_copy(&row);
    branch->work_tree = take_copy(&row);
    branch->start = object_id(take_text(&row));
    branch->result = object_id(take_text(&row));
    branch->is_spent = take_int(&row);
    branch->is_set_aside = take_int(&row);
    branch->problem = take_copy(&row);
    branch->base_goal = take_int(&row);
    branch->left = take_copy(&row);
    branch->is_dropped = take_int(&row);
}

#define PRESENT_STATE "(SELECT state FROM standing WHERE goal = goal.id ORDER BY id DESC LIMIT 1)"

void ledger_refresh(Ledger *ledger, Goal *goal)
{
    load_standing(ledger, goal);
    load_owner(ledger, goal);
    if (!goal->spec.settings.judge)
        load_first_host(ledger, goal);
    load_activity(ledger, goal);
    load_progress(ledger, goal);
    goal->is_shared = EXECUTE(ledger,
                              "SELECT 1 FROM goal WHERE id != ?1"
                              " AND work_tree = (SELECT work_tree FROM goal WHERE id = ?1)"
                              " AND " PRESENT_STATE " = 'active'",
                              NUMBER(goal->id));
}

/* Those of the last amendment that holds at iteration `n`, if there is one. */
static void load_amended_settings(Ledger *ledger, Goal *goal, int n)
{
    g_auto(Rows) row = QUERY(
        ledger,
        "SELECT id, settings FROM amendment WHERE goal = ? AND n <= ? ORDER BY id DESC LIMIT 1",
        NUMBER(goal->id), NUMBER(n));
    if (!rows_next(&row))
        return;
    Settings *settings = &goal->spec.settings;
    goal->amendment = take_number(&row);
    settings_clear(settings);
    settings_init(settings);
    if (!settings_thaw(settings, take_text(&row), NULL))
        ledger_fail(ledger, "a goal's settings are damaged");
    if (settings->checks->len || settings->no_checks)
        g_clear_pointer(&goal->spec.detected_check, g_free);
    ledger_refresh(ledger, goal);
}

void ledger_refresh_settings(Ledger *ledger, Goal *goal)
{
    ledger_refresh(ledger, goal);
    if (goal->is_outdated)
        load_amended_settings(ledger, goal, G_MAXINT);
}

Goal *ledger_goal(Ledger *ledger, int id)
{
    return ledger_goal_at(ledger, id, G_MAXINT);
}

Goal *ledger_goal_at(Ledger *ledger, int id, int n)
{
    g_auto(Rows) row = QUERY(
        ledger,
        "SELECT created, iif(work_tree = ?2, ?3, root), dir, goal.report, objective,"
        " detected_check, head,"
        " coalesce((SELECT tree FROM upstream WHERE goal = ?1 ORDER BY id DESC LIMIT 1), tree),"
        " EXISTS (SELECT 1 FROM collected WHERE goal = ?1), origin, settings,"
        " EXISTS (SELECT 1 FROM branch WHERE goal = ?1)"
        " FROM goal JOIN iteration ON goal = id AND n = 0 WHERE id = ?1",
        NUMBER(id), TEXT(work_tree_key(ledger->place)), TEXT(ledger->place->root));
    if (!rows_next(&row))
        return NULL;
    Goal *goal = goal_new();
    goal->id = id;
    goal->created = take_number(&row);
    goal->spec.root = g_strdup(take_text(&row));
    goal->spec.dir = g_strconcat(goal->spec.root, take_text(&row), NULL);
    goal->report = g_strconcat(goal->spec.root, take_text(&row), NULL);
    goal->spec.objective = g_strdup(take_text(&row));
    goal->spec.detected_check = take_copy(&row);
    goal->spec.base_head = object_id(take_text(&row));
    goal->spec.base_tree = object_id(take_text(&row));
    goal->is_collected = take_int(&row);
    goal->spec.origin = TAKE_ENUM(&row, origin_names);
    if (!settings_thaw(&goal->spec.settings, take_text(&row), NULL))
        ledger_fail(ledger, "a goal's settings are damaged");
    if (take_int(&row))
        ledger_refresh_branch(ledger, goal);
    ledger_refresh(ledger, goal);
    if (goal->is_outdated)
        load_amended_settings(ledger, goal, n);
    return goal;
}

GPtrArray *ledger_goals(Ledger *ledger, GoalScope scope)
{
    GPtrArray *goals = goals_new();
    g_auto(Rows) rows = QUERY(ledger,
                              "SELECT id FROM goal WHERE (?1 OR (work_tree = ?2) != ?3"
                              " OR ?4 AND id IN (SELECT goal FROM branch WHERE home = ?2))"
                              " AND (?4 OR origin = 'goal' AND " PRESENT_STATE
                              " NOT IN ('complete', 'cleared', 'queued')) ORDER BY id",
                              NUMBER(scope == GOALS_EVERYWHERE), TEXT(work_tree_key(ledger->place)),
                              NUMBER(scope == GOALS_LIVE_ELSEWHERE),
                              NUMBER(scope == GOALS_HERE || scope == GOALS_EVERYWHERE));
    while (rows_next(&rows)) {
        Goal *goal = ledger_goal(ledger, take_int(&rows));
        if (goal)
            g_ptr_array_add(goals, goal);
    }
    return goals;
}

int ledger_next_goal_id(Ledger *ledger)
{
    return (int)execute(ledger, "SELECT max(id) FROM goal", NULL) + 1;
}

char *ledger_ignore_rules(Ledger *ledger, int goal)
{
    g_auto(Rows) row = QUERY(ledger, "SELECT ignore_rules FROM goal WHERE id = ?", NUMBER(goal));
    return g_strdup(rows_next(&row) ? take_text(&row) : "");
}

void ledger_add_goal(Ledger *ledger, const Goal *goal, const char *ignore_rules)
{
    g_autofree char *settings = settings_freeze(&goal->spec.settings);
    size_t root_length = strlen(goal->spec.root);
    EXECUTE(ledger, "INSERT INTO goal VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", NUMBER(goal->id),
            NUMBER(goal->created), TEXT(work_tree_key(ledger->place)), TEXT(goal->spec.root),
            TEXT(goal->spec.dir + root_length), TEXT(goal->report + root_length), TEXT(settings),
            TEXT(goal->spec.detected_check), TEXT(goal->spec.objective), TEXT(ignore_rules),
            TEXT(origin_names[goal->spec.origin]));
    ledger_add_standing(ledger, goal);
    ledger_add_owner(ledger, goal);
    ledger_set_activity(ledger, goal);
}

void ledger_add_standing(Ledger *ledger, const Goal *goal)
{
    const Standing *standing = &goal->standing;
    const Counters *counters = &standing->counters;
    EXECUTE(ledger,
            "INSERT INTO standing(goal, time, state, reason, detail, open_claim, since, waited,"
            " stops, claims, idle, stuck, attempts, timeouts, blocked_verdicts, blocked_claims,"
            " toolless, voids, earlier_tokens)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            NUMBER(goal->id), NUMBER(clock_now()), TEXT(state_names[standing->state]),
            TEXT(reason_names[standing->reason]), PROSE(goal->detail), NUMBER(standing->open_claim),
            NUMBER(counters->since), NUMBER(counters->waited), NUMBER(counters->stops),
            NUMBER(counters->claims), NUMBER(counters->idle), NUMBER(counters->stuck),
            NUMBER(counters->attempts), NUMBER(counters->timeouts),
            NUMBER(counters->blocked_verdicts), NUMBER(counters->blocked_claims),
            NUMBER(counters->toolless), NUMBER(counters->voids), NUMBER(counters->earlier_tokens));
}

void ledger_add_owner(Ledger *ledger, const Goal *goal)
{
    const Owner *owner = &goal->owner;
    if (process_is_us(owner->process))
        presence_show(ledger->place->state_dir, owner->process);
    EXECUTE(ledger, "INSERT INTO owner VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", NUMBER(goal->id),
            NUMBER(clock_now()), TEXT(owner->host), TEXT(owner->session),
            NUMBER(owner->process.pid), NUMBER(owner->process.started), NUMBER(owner->released),
            NUMBER(owner->process.pid_space));
}

void ledger_set_activity(Ledger *ledger, const Goal *goal)
{
    const Activity *activity = &goal->activity;
    EXECUTE(ledger,
            "REPLACE INTO activity VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7,"
            " coalesce((SELECT worked + max(?2 - time, 0) FROM activity WHERE goal = ?1), 0))",
            NUMBER(goal->id), NUMBER(activity->time), NUMBER(activity->tool_calls),
            NUMBER(activity->subagents), NUMBER(activity->subagent_stops),
            NUMBER(activity->needs_briefing), PROSE(activity->doing));
}
