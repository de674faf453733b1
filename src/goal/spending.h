/* What a goal costs. */
#pragma once

#include "goalctl/goal.h"

/* Adds to the agent's tokens, in a transaction of its own. UNKNOWN adds nothing. Call it before the
 * Stop that ends the turn, since that is where --max-tokens acts. */
bool goal_spend(Workspace *workspace, Goal *goal, int64_t tokens, GError **error);
/* Within a transaction: nobody has worked on the goal since its last activity, so that gap is no
 * working time. */
void goal_end_rest(Workspace *workspace, Goal *goal);
