/* How a review that was not achieved comes to be finished. */
#pragma once

#include "goalctl/goal.h"

#define REVIEW_INTERRUPTED "The review was interrupted."

/* Clears the goal, unless it is finished already. */
bool review_end(Workspace *workspace, Goal *goal, const char *why, GError **error);
/* If it is a review whose process has died, makes it read as cleared. It writes nothing. */
void review_presume_ended(Workspace *workspace, Goal *goal);
/* Records the same of every such review. The caller runs none itself. */
bool reviews_end_abandoned(Workspace *workspace, GError **error);
