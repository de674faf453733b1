/* From what a person or an agent typed to the goal or iteration that they mean. */
#include "goalctl/goal/lifecycle.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_LISTED 10
#define NO_GOAL                                                                                    \
    "there is no goal here; type /goalctl <objective> in your agent, or run `goalctl start`"

static void bring_to_present(Workspace *workspace, Goal *goal)
{
    review_presume_ended(workspace, goal);
    goal->owner.released = owner_is_gone(&goal->owner);
    if (goal->activity.doing && !lock_is_held_elsewhere(workspace, goal->id))
        g_clear_pointer(&goal->activity.doing, g_free);
}

static GPtrArray *load(Workspace *workspace, GoalScope scope, GError **error)
{
    if (!workspace->ledger)
        return goals_new();
    g_autoptr(GPtrArray) goals = ledger_goals(workspace->ledger, scope);
    EACH (Goal, goal, goals)
        bring_to_present(workspace, goal);
    return ledger_ok(workspace->ledger, error) ? g_steal_pointer(&goals) : NULL;
}

GPtrArray *goals_list(Workspace *workspace, GError **error)
{
    return load(workspace, GOALS_HERE, error);
}

GPtrArray *goals_list_all(Workspace *workspace, GError **error)
{
    return load(workspace, GOALS_EVERYWHERE, error);
}

/* Newest first. */
static char *describe(const GPtrArray *goals)
{
    g_autoptr(GPtrArray) names = strings_new();
    for (guint i = goals->len; i--;) {
        const Goal *goal = goals->pdata[i];
        g_autofree char *objective = text_summary(goal->spec.objective, 30);
        strings_addf(names, "g%d (%s: %s)", goal->id, state_names[goal->standing.state], objective);
    }
    return strings_summary(names, MAX_LISTED);
}

static Goal *find_named(Workspace *workspace, const char *name, GError **error)
{
    Goal *goal = workspace->ledger ? ledger_goal(workspace->ledger, goal_id_parse(name)) : NULL;
    if (goal && ledger_ok(workspace->ledger, error)) {
        bring_to_present(workspace, goal);
        return goal;
    }
    g_autoptr(GPtrArray) all = goal ? NULL : load(workspace, GOALS_EVERYWHERE, error);
    g_autofree char *known = all ? describe(all) : NULL;
    if (known)
        failure(error, "cannot find the goal '%s'; %s%s", name,
                *known ? "the goals here are " : NO_GOAL, known);
    goal_unref(goal);
    return NULL;
}

Goal *goal_find(Workspace *workspace, const char *name, GError **error)
{
    if (name)
        return find_named(workspace, name, error);
    g_autoptr(GPtrArray) live = load(workspace, GOALS_LIVE, error);
    if (!live || live->len == 1)
        return live ? goal_ref(live->pdata[0]) : NULL;
    g_autoptr(GPtrArray) all = goals_list(workspace, error);
    if (all && !all->len)
        failure(error, NO_GOAL);
    for (guint i = all ? all->len : 0; i--;) {
        Goal *goal = all->pdata[i];
        if (!live->len || goal->spec.origin == ORIGIN_GOAL)
            return goal_ref(goal);
    }
    return NULL;
}

Goal *goal_find_iteration(Workspace *workspace, const char *name, Goal *context, int *n,
                          GError **error)
{
    const char *colon = name ? strchr(name, ':') : NULL, *number = colon ? colon + 1 : name;
    g_autofree char *goal_name = colon ? g_strndup(name, (size_t)(colon - name)) : NULL;
    if (name && goal_id_parse(name)) {
        goal_name = g_strdup(name);
        number = NULL;
    }
    g_autoptr(Goal) goal =
        context && !goal_name ? goal_ref(context) : goal_find(workspace, goal_name, error);
    if (!goal)
        return NULL;
    guint64 parsed = (guint64)goal->iterations;
    if (number && !g_ascii_string_to_unsigned(number, 10, 0, parsed, &parsed, NULL)) {
        failure(error, "cannot find the iteration '%s'; those of g%d run from g%d:0 to g%d:%d",
                name, goal->id, goal->id, goal->id, goal->iterations);
        return NULL;
    }
    *n = (int)parsed;
    return g_steal_pointer(&goal);
}

static bool applies(Verb verb, const Goal *goal)
{
    switch (verb) {
    case VERB_PAUSE:
        return goal_is_active(goal) || goal->standing.state == STATE_WAITING;
    case VERB_RESUME:
        return !goal_is_active(goal) || !goal->owner.session || goal->owner.released;
    case VERB_CLAIM:
        return goal_is_active(goal);
    default:
        return true;
    }
}

/* Keeps those that `verb` applies to, and then those of `session`, unless that leaves none. */
static GPtrArray *narrowed(const GPtrArray *live, Verb verb, const char *session)
{
    GPtrArray *best = goals_new();
    int best_score = 0;
    EACH (Goal, goal, live) {
        bool is_own = session && g_strcmp0(goal->owner.session, session) == 0;
        bool is_anothers = session && !is_own && goal->owner.session && !goal->owner.released;
        if (is_anothers && (verb == VERB_PAUSE || verb == VERB_CLEAR))
            continue;
        int score = 2 * applies(verb, goal) + is_own + (is_own && verb == VERB_CLAIM ? 2 : 0);
        if (score > best_score)
            g_ptr_array_set_size(best, 0);
        if (score >= best_score)
            g_ptr_array_add(best, goal_ref(goal));
        best_score = MAX(score, best_score);
    }
    return best;
}

/* With no live goal here, one that is queued or has its own work tree is never guessed at, unless
 * it is the only one and the user asks from a terminal. */
static Goal *choose_from_backlog(Workspace *workspace, bool may_guess, GError **error)
{
    g_autoptr(GPtrArray) all = goals_list(workspace, error), live = goals_new();
    if (!all)
        return NULL;
    EACH (Goal, goal, all)
        if (goal->branch && state_is_live(goal->standing.state))
            g_ptr_array_add(live, goal_ref(goal));
    if (!live->len)
        return goal_find(workspace, NULL, error);
    if (live->len == 1 && may_guess)
        return goal_ref(live->pdata[0]);
    g_autofree char *names = describe(live);
    failure(error, "no goal is at work in this checkout; name one of these by its id: %s", names);
    return NULL;
}

static Goal *choose_unnamed(Workspace *workspace, Verb verb, const char *session, GError **error)
{
    g_autoptr(GPtrArray) live = load(workspace, GOALS_LIVE, error);
    if (!live || !live->len)
        return live ? choose_from_backlog(workspace, !session && verb != VERB_CLAIM, error) : NULL;
    g_autoptr(GPtrArray) candidates = narrowed(live, verb, session);
    if (candidates->len == 1)
        return goal_ref(candidates->pdata[0]);
    g_autofree char *names = describe(candidates->len ? candidates : live);
    failure(error, "%s; name it%s: %s",
            candidates->len ? "that could mean more than one goal"
                            : "this session has no goal, though another has",
            verb == VERB_CLAIM ? " with --goal" : " by its id", names);
    return NULL;
}

Goal *goal_choose(Workspace *workspace, Verb verb, const char *name, const char *session,
                  GError **error)
{
    g_autoptr(Goal) goal =
        name ? find_named(workspace, name, error) : choose_unnamed(workspace, verb, session, error);
    if (goal && goal->spec.origin != ORIGIN_GOAL && verb != VERB_PAUSE && verb != VERB_CLEAR) {
        failure(error,
                "g%d is a review, which no agent works on; `goalctl review --goal g%d` "
                "repeats it",
                goal->id, goal->id);
        return NULL;
    }
    if (goal && goal->standing.state == STATE_QUEUED &&
        (verb == VERB_PAUSE || verb == VERB_RESUME)) {
        failure(error, "g%d is queued, and begins only when `goalctl run` takes it", goal->id);
        return NULL;
    }
    if (!goal || (verb == VERB_CLAIM ? goal_is_active(goal)
                                     : state_is_live(goal->standing.state) || verb == VERB_CLEAR))
        return g_steal_pointer(&goal);
    g_autofree char *state = goal_state_text(goal);
    failure(error, "g%d is %s, %s", goal->id, state,
            verb != VERB_CLAIM ? "and there is nothing more to do to it"
                               : "so it takes no claim; you may stop");
    return NULL;
}
