/* The SQLite record of every goal. src/ledger/schema.sql documents the data.
 *
 * The first error sticks: from then on writes do nothing and reads find nothing, until ledger_ok or
 * ledger_commit reports it. So call one of those before acting on what was read or written. */
#pragma once

#include "goalctl/base/place.h"
#include "goalctl/model/goal.h"
#include "goalctl/model/iteration.h"

typedef struct Ledger Ledger;
typedef enum { LEDGER_READ, LEDGER_WRITE } LedgerAccess;

bool ledger_exists(const Place *place);
/* A ledger appears whole or not at all. The caller keeps other creators out. */
bool ledger_create(const Place *place, GError **error);
/* Migrates an older format, and refuses a newer one untouched. `place` must outlive the ledger. */
Ledger *ledger_open(const Place *place, LedgerAccess access, GError **error);
void ledger_close(Ledger *ledger);

bool ledger_ok(Ledger *ledger, GError **error);
/* Takes the write lock. Start no child process before the commit. */
void ledger_begin(Ledger *ledger);
/* The same, for a record that must survive a power cut. */
void ledger_begin_durable(Ledger *ledger);
/* Rolls back if anything failed. */
bool ledger_commit(Ledger *ledger, GError **error);
/* The reads between these two see one moment of the ledger, and hold up no writer. */
void ledger_begin_reading(Ledger *ledger);
void ledger_end_reading(Ledger *ledger);
bool ledger_check_integrity(Ledger *ledger, GError **error);

/* ---- Goals ---- */

typedef enum {
    GOALS_LIVE,           /* of this work tree, and neither a review nor queued */
    GOALS_LIVE_ELSEWHERE, /* the same, of the others */
    GOALS_HERE,           /* of this work tree, or given their own from here */
    GOALS_EVERYWHERE,
} GoalScope;

GPtrArray *ledger_goals(Ledger *ledger, GoalScope scope); /* oldest first */
Goal *ledger_goal(Ledger *ledger, int id);
/* The same, but with the settings that held at iteration `n`, before any later amendment. */
Goal *ledger_goal_at(Ledger *ledger, int id, int n);
int ledger_next_goal_id(Ledger *ledger);
char *ledger_ignore_rules(Ledger *ledger, int goal);
/* Additions, oldest first. G_MAXINT gives them all. */
GPtrArray *ledger_additions(Ledger *ledger, int goal, int up_to_iteration);

void ledger_add_goal(Ledger *ledger, const Goal *goal, const char *ignore_rules);
void ledger_add_standing(Ledger *ledger, const Goal *goal);
void ledger_add_owner(Ledger *ledger, const Goal *goal);
void ledger_add_message(Ledger *ledger, const Goal *goal, const char *text);
/* The goal's settings hold from then on. */
void ledger_add_amendment(Ledger *ledger, const Goal *goal, const char *text, const char *options);
/* The time since the last activity counts as working time. */
void ledger_set_activity(Ledger *ledger, const Goal *goal);
/* Reads again all that another process may have changed, but for the settings: others may hold
 * pointers into those, so an amendment only makes the goal `is_outdated`. */
void ledger_refresh(Ledger *ledger, Goal *goal);
/* Reads the settings too. */
void ledger_refresh_settings(Ledger *ledger, Goal *goal);

/* ---- What is frozen with a goal's baseline ---- */

void ledger_add_dependencies(Ledger *ledger, int goal, GBytes *state); /* which may be NULL */
GBytes *ledger_dependencies(Ledger *ledger, int goal);                 /* or NULL */
/* Replaces the goal's HiddenFiles. */
void ledger_set_hidden_files(Ledger *ledger, int goal, const GPtrArray *files);
GPtrArray *ledger_hidden_files(Ledger *ledger, int goal);

/* ---- Iterations ---- */

typedef enum { DETAIL_BRIEF, DETAIL_FULL /* with the agent's texts and the runs' output */ } Detail;

Iteration *ledger_iteration(Ledger *ledger, int goal, int n, Detail detail);
/* Its last claim that got a verdict, or NULL. */
Iteration *ledger_last_settled(Ledger *ledger, int goal);
/* The names, such as "g1:3", of those with a strong finding. */
GPtrArray *ledger_suspect_iterations(Ledger *ledger, int goal, int before);
/* With its changes, skips, runs and findings. Its claim is already in the ledger. */
void ledger_add_iteration(Ledger *ledger, int goal, const Iteration *iteration);
/* Remembers a tree or a report by its digest. True if the goal had not seen it before. */
bool ledger_see(Ledger *ledger, int goal, const char *digest);

/* ---- Runs ---- */

void ledger_add_run(Ledger *ledger, int goal, int iteration, const Run *run);
/* The only way to the output of hidden tests, which is for the user alone. NULL if there is none.
 */
char *ledger_run_output(Ledger *ledger, int64_t run);
TestList *ledger_run_tests(Ledger *ledger, int64_t run); /* or NULL */
/* The last run of each recent command that was no check, oldest first, with output. */
GPtrArray *ledger_recent_runs(Ledger *ledger, int goal, int up_to_iteration);
/* What each check gave on the baseline's tree, where that is known, with output. */
GPtrArray *ledger_baseline_runs(Ledger *ledger, const Goal *goal);
/* For each check that has passed, the last such run. */
GPtrArray *ledger_last_passes(Ledger *ledger, int goal);

/* ---- Claims and verdicts ---- */

bool ledger_has_claim(Ledger *ledger, const char *token);
void ledger_add_claim(Ledger *ledger, int goal, Claim *claim); /* sets claim->id */
Claim *ledger_claim(Ledger *ledger, int64_t id);
void ledger_add_decision(Ledger *ledger, int goal, int n, const Decision *decision);
/* With a `fingerprint`, the verdict can be given again to an equal claim. */
void ledger_add_verdict(Ledger *ledger, int goal, const Verdict *verdict, const char *fingerprint);
Verdict *ledger_verdict_for(Ledger *ledger, int goal, const char *fingerprint);
/* The last that a judge gave before iteration `n`. */
Verdict *ledger_verdict_before(Ledger *ledger, int goal, int n);
/* Gives the row for its end. With a `key`, the reply can be found again. */
int64_t ledger_begin_judge_call(Ledger *ledger, int goal, const JudgeCall *call);
void ledger_end_judge_call(Ledger *ledger, int goal, int64_t row, const JudgeCall *call,
                           const char *key);
JudgeCall *ledger_judge_call_for(Ledger *ledger, int goal, const char *key); /* or NULL */
/* Oldest first; those of every iteration if `n` is UNKNOWN. */
GPtrArray *ledger_judge_calls(Ledger *ledger, int goal, int n);

/* ---- Freeing space ---- */

/* The distinct trees of the goal's iterations and runs, in hex. */
GPtrArray *ledger_trees(Ledger *ledger, int goal);
int64_t ledger_bulk_size(Ledger *ledger, int goal);
/* Drops the goal's run output, prompts and replies, and marks it as collected. */
void ledger_drop_bulk(Ledger *ledger, int goal);
void ledger_compact(Ledger *ledger);
