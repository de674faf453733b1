#pragma once

#include "goalctl/model/addition.h"
#include "goalctl/view.h"

#define SELF_REPORTED "A note is self-reported: whoever can push notes can write one."

/* Starts a line with a dim label in a column of its own. */
void page_field(Page *page, const char *label, Style style, const char *prose);
Style state_style(GoalState state);
Style outcome_style(Outcome outcome);
/* "g1  active  Fix the parser" */
void goal_headline(Page *page, const Goal *goal);
/* Its conditions and verdicts, if it has any. */
void view_decision(Page *page, const Iteration *iteration);
void view_output(Page *page, const Goal *goal, const Iteration *iteration);
void view_patch(Page *page, const char *patch);

/* ---- facts.c ---- */

/* The goal's Additions, without the path of any folder of hidden tests. */
GPtrArray *additions_to_show(Ledger *ledger, const Goal *goal);
/* "amended" or "you said", and its options and text together. */
const char *addition_label(const Addition *addition);
char *addition_text(const Addition *addition);
/* A line for each commit of upstream's that has moved the iteration's baseline. */
GPtrArray *upstream_commits(const Iteration *iteration);
/* "3 passed, 1 failed", or "" if they are unknown. */
char *counts_text(const Counts *counts);
guint requirements_proven(const Verdict *verdict);
/* The latest verdict that has requirements, or NULL. */
Verdict *last_grading(Ledger *ledger, const Goal *goal);
/* The judges' verdicts, or a gate's refusal in the same form. */
Verdicts *verdicts_to_show(const Iteration *iteration);
Style status_style(Status status);
guint strong_findings(const Iteration *iteration);
/* Short phrases on its experiments and its unmet conditions: "2 tests prove the change". */
GPtrArray *claim_remarks(const Iteration *claim);
/* To the second, or to the minute if it is long. */
char *rough_duration(Millis duration);
/* Working time and tokens, in a line. */
char *cost_text(const Goal *goal);

/* Whether the goal's agent is still there. */
typedef enum {
    PRESENCE_NONE, /* no session has taken the goal */
    PRESENCE_ALIVE,
    PRESENCE_QUIET, /* it should be at work, and nothing has been heard for long */
    PRESENCE_GONE,
    N_PRESENCES
} Presence;
Presence goal_presence(const Goal *goal);

/* ---- json.c ---- */

void json_add_id(cJSON *object, const char *key, const ObjectId *id); /* none gives null */
void json_add_time(cJSON *object, const char *key, Millis time);
