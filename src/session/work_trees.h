/* An agent that has left its goal's work tree for another of the same repository. */
#pragma once

#include "goalctl/goal.h"

/* Adds to `folders` those of the session's live goals in the repository's other work trees. */
void work_trees_add_folders(Workspace *workspace, const Event *event, GPtrArray *folders);
/* What to say if the session's shell is in another work tree than the goal's; else NULL. */
char *work_trees_remark(const Workspace *workspace, const Goal *goal, const Event *event);
