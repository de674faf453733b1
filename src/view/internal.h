#pragma once

#include "goalctl/view.h"

#define SELF_REPORTED "A note is self-reported: whoever can push notes can write one."

/* Starts a line with a dim label in a column of its own. */
void page_field(Page *page, const char *label, Style style, const char *prose);
Style state_style(GoalState state);
Style outcome_style(Outcome outcome);
/* "g1  active  Fix the parser" */
void goal_headline(Page *page, const Goal *goal);
void view_output(Page *page, const Iteration *iteration);
void view_patch(Page *page, const char *patch);

/* ---- facts.c ---- */

/* The goal's Additions, without the path of any folder of hidden tests. */
GPtrArray *additions_to_show(Ledger *ledger, const Goal *goal);
/* A line for each commit of upstream's that has moved the iteration's baseline. */
GPtrArray *upstream_commits(const Iteration *iteration);
/* "3 passed, 1 failed", or "" if they are unknown. */
char *counts_text(const Counts *counts);
guint requirements_proven(const Verdict *verdict);

/* ---- json.c ---- */

void json_add_id(cJSON *object, const char *key, const ObjectId *id); /* none gives null */
void json_add_time(cJSON *object, const char *key, Millis time);
