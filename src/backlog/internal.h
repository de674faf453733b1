#pragma once

#include "goalctl/backlog.h"
#include "goalctl/base/sandbox.h"
#include "goalctl/git/work_trees.h"
#include "goalctl/goal/lifecycle.h"
#include "goalctl/ledger/branches.h"

/* ---- take.c ---- */

/* Records goal->branch, in a transaction of its own. */
bool branch_save(Workspace *workspace, const Goal *goal, GError **error);
void branch_set_problem(Branch *branch, const char *problem);

/* ---- furnish.c ---- */

/* For a tree that was just made. */
bool work_tree_furnish(const char *checkout, const char *tree, GError **error);

/* ---- redirect.c ---- */

/* Changes this process's environment, and covers the checkout for checks. One at a time. */
typedef struct Redirect Redirect;
Redirect *redirect_begin(const Place *checkout, const GoalSpec *spec, GError **error);
const Cover *redirect_cover(const Redirect *redirect);
void redirect_end(Redirect *redirect);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Redirect, redirect_end)

/* Setting each NAME=VALUE for a while. `former` keeps what they were, and restoring frees it. */
GHashTable *variables_new(void);
void variables_set(GHashTable *former, const GPtrArray *variables);
void variables_restore(GHashTable *former);
/* The commands that a claim runs. */
GPtrArray *checks_of(const GoalSpec *spec);

/* ---- probe.c: each fails, with the cure, if a check would read the checkout ---- */

bool checks_vet(const Goal *goal, const char *checkout, GError **error); /* by its text */
/* By running it. Adds to `baseline` the Runs that were made on the baseline's tree. */
bool checks_probe(Job *job, GPtrArray *baseline, GError **error);

/* ---- remove.c ---- */

/* Sets `what` to the work that only the goal's work tree has, or else to NULL. */
bool goal_only_copy(const Goal *goal, char **what, GError **error);
/* Removes it whatever it holds, and the branch too if the goal left nothing on it. */
bool goal_remove_work_tree(Workspace *workspace, Goal *goal, GError **error);
