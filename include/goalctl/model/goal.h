/* A goal: what was asked, which only the user changes, and how far it has got. */
#pragma once

#include "goalctl/model/branch.h"
#include "goalctl/model/loop.h"
#include "goalctl/model/plan.h"
#include "goalctl/model/spec.h"

typedef struct {
    char *host, *session; /* NULL until a session takes the goal */
    ProcessId process;
    bool released;
} Owner;

typedef struct {
    Millis time;
    int tool_calls;                /* since the last stop */
    int subagents, subagent_stops; /* running; their stops that are still to come */
    bool needs_briefing;           /* the agent's context was compacted */
    char *doing;                   /* what the Stop hook is busy with, or NULL */
} Activity;

typedef struct {
    int64_t agent_tokens, judge_tokens; /* UNKNOWN where the program does not tell */
    Millis working_time;                /* while it was active */
} Cost;

typedef struct {
    int id;
    Millis created;
    GoalSpec spec;
    Plan *plan;     /* only as it starts, and if it has one; later the ledger has it */
    Branch *branch; /* NULL unless it has, or is to have, a work tree of its own */
    char *report;   /* absolute */
    ObjectId tree;
    int iterations, claims;
    Standing standing;
    char *detail;   /* the question, error or cause behind its state, or NULL */
    char *feedback; /* of the latest verdict, or NULL */
    Owner owner;
    Activity activity;
    Cost cost;
    int64_t amendment; /* the one that its settings are from, or 0 */
    bool is_outdated;  /* there is a later one */
    bool is_collected; /* gc has freed its snapshots */
    bool is_shared;    /* another goal is active in its checkout */
} Goal;

Goal *goal_new(void);
Goal *goal_ref(Goal *goal);
void goal_unref(Goal *goal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Goal, goal_unref)
GPtrArray *goals_new(void);
/* Reads "g3" or "G3"; 0 if it is no id. */
int goal_id_parse(const char *text);
bool goal_is_active(const Goal *goal);
/* Of a goal that has a Branch: it is committed or cleared, so no run has more to do. */
bool goal_is_wound_up(const Goal *goal);
const char *goal_judge(const Goal *goal);
/* "checks, then claude" */
char *goal_judges_text(const Goal *goal);
/* Every judge of it is `checks`, so no model reads the objective. */
bool goal_is_judged_by_checks(const Goal *goal);
/* A file in the goal's own part of the agent's folder. */
char *goal_file(const Goal *goal, const char *name);
/* "paused (stalled)" */
char *goal_state_text(const Goal *goal);
/* One or two sentences on why it is in that state. */
char *goal_explanation(const Goal *goal);
/* "`make test` must pass", for people and agents. */
char *goal_checks_text(const Goal *goal);
