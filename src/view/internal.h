#pragma once

#include "goalctl/ledger/criteria.h"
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
/* The judges' verdicts, or a gate's refusal in the same form. */
Verdicts *verdicts_to_show(const Iteration *iteration);
/* The agent said that it was done or blocked. To wait, or to tell of progress, claims nothing. */
bool iteration_is_claim(const Iteration *iteration);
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

/* ---- grades.c ---- */

#define NOT_GRADED "not graded"

/* How far a goal has got. A goal with no criteria has what its latest verdict listed. */
typedef struct {
    Criteria *criteria;
    Verdict *listing; /* only if there are no criteria; or NULL */
    Tally tally;
    int iteration;     /* of the latest grade, or UNKNOWN */
    bool is_set_aside; /* a judge listed the criteria, and the last verdict went by none */
} Progress;

/* `ledger` may be NULL. */
Progress goal_progress(Ledger *ledger, const Goal *goal);
void progress_clear(Progress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Progress, progress_clear)
/* Borrows the open ones: first those in which a judge found a gap, then those not graded. */
GPtrArray *open_criteria(const Criteria *criteria);
/* The `checks` judge gave it, so what it lists are rules, and nothing that was asked for. */
bool verdict_is_by_rules(const Verdict *verdict);
Style grade_style(Grade grade);
Style criterion_style(const Criterion *criterion);
const char *criterion_grade_name(const Criterion *criterion);
/* "1 criterion", "2 criteria". */
char *criteria_count(guint count);
/* Borrows the ids of the `criterion` conditions that have that status. */
GPtrArray *criterion_ids(const Conditions *conditions, Status status);
/* What goalctl found wrong with it, such as "not found"; or NULL. */
const char *citation_fault(const Citation *citation);

/* ---- json.c ---- */

void json_add_id(cJSON *object, const char *key, const ObjectId *id); /* none gives null */
void json_add_time(cJSON *object, const char *key, Millis time);
