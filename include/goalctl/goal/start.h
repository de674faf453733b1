/* The steps of a start, which `review` takes too. */
#pragma once

#include "goalctl/git/commits.h"
#include "goalctl/goal/lifecycle.h"

#define REVIEW_TIME (365 * DAY) /* no host waits for it; each check and judge has its own limit */

/* ---- start.c ---- */

/* The folder that the goal will have, as it was typed. */
char *start_folder(const StartOptions *options);
/* Fills in the goal's spec, and writes nothing. `frozen`, unless NULL, is the settings to begin
 * from. */
bool goal_configure(Goal *goal, const StartOptions *options, const char *frozen,
                    GPtrArray *warnings, GError **error);
/* The checks judge has nothing else to go by, so for it the detected command becomes the check. */
void spec_adopt_detected_check(GoalSpec *spec);
/* Fails if the checks judge is among the judges, and there is no check. */
bool spec_require_check(const GoalSpec *spec, GError **error);
/* Gives a configured goal, which has its id, its baseline and its HiddenFiles. `workspace` is from
 * workspace_create. */
bool goal_record(Workspace *workspace, Goal *goal, const GPtrArray *hidden, GPtrArray *warnings,
                 GError **error);

/* ---- criteria.c ---- */

/* Sets goal->plan, if the flags name one. */
bool goal_read_plan(Goal *goal, const StartOptions *options, GPtrArray *warnings, GError **error);
/* Fails unless each of `ids` is a criterion's. `criteria` may be NULL. */
bool drops_check(const GPtrArray *ids, const Criteria *criteria, GError **error);
/* Those of the goal's settings that are not dropped yet are so from iteration `n` on. */
void drops_record(Ledger *ledger, const Goal *goal, int n, const char *why);

/* ---- baseline.c ---- */

/* Before the first turn, runs each check whose result at the baseline is not known, and records it
 * in iteration 0. It stops once the work tree differs from the baseline. It tells `on_announce`. */
bool goal_check_baseline(Workspace *workspace, Goal *goal, const Watch *watch, GError **error);

/* ---- warnings.c and hidden.c ---- */

/* Fails if a judge or a pattern of its settings is not well formed. */
bool goal_vet(const Goal *goal, GError **error);
void goal_warn(const Workspace *workspace, const Goal *goal, Millis stop_timeout,
               GPtrArray *warnings);
/* Its parts, for a goal that is amended or changes hands. `text` is an objective or an amendment.
 */
void warn_of_late_options(const char *text, GPtrArray *warnings);
void warn_of_settings(const Workspace *workspace, const Goal *goal, Millis stop_timeout,
                      GPtrArray *warnings);
void warn_of_uncounted_session(const Workspace *workspace, const Goal *goal, GPtrArray *warnings);
/* The HiddenFiles of --hidden, if any, whose path it makes absolute from `dir`. Fails if they
 * cannot be used, or if --prove cannot be. */
GPtrArray *hidden_tests_read(GoalSpec *spec, const char *dir, GError **error);

/* ---- base.c: the option --base ---- */

typedef struct {
    Commit merge_base;
    char *name;           /* one that still means this base when HEAD has moved */
    ProjectFiles project; /* as the base has them, which the branch cannot edit */
} Base;

bool base_find(Base *base, const Place *place, const char *revision, GError **error);
/* Says so if the work tree has other project settings than those that count. */
void base_warn(const Base *base, const Place *place, GPtrArray *warnings);
void base_clear(Base *base);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Base, base_clear)
