/* What a goal costs. */
#pragma once

#include "goalctl/goal.h"

/* Adds to the agent's tokens, in a transaction of its own. UNKNOWN adds nothing. Call it before the
 * Stop that ends the turn, since that is where --max-tokens acts. */
bool goal_spend(Workspace *workspace, Goal *goal, int64_t tokens, GError **error);
/* Within a transaction: nobody has worked on the goal since its last activity, so that gap is no
 * working time. */
void goal_end_rest(Workspace *workspace, Goal *goal);
/* Within a transaction: the user steps in. The gap before that is working time only if work is
 * known to be going on, since a turn may have died hours ago. */
void goal_interrupt(Workspace *workspace, Goal *goal);
