#pragma once

#include "goalctl/backlog.h"
#include "goalctl/git/work_trees.h"
#include "goalctl/goal/lifecycle.h"
#include "goalctl/ledger/branches.h"

/* ---- take.c ---- */

/* Records goal->branch, in a transaction of its own. */
bool branch_save(Workspace *workspace, const Goal *goal, GError **error);
void branch_set_problem(Branch *branch, const char *problem);

/* ---- remove.c ---- */

/* Sets `what` to the work that only the goal's work tree has, or else to NULL. */
bool goal_only_copy(const Goal *goal, char **what, GError **error);
/* Removes it whatever it holds, and the branch too if the goal left nothing on it. */
bool goal_remove_work_tree(Workspace *workspace, Goal *goal, GError **error);
