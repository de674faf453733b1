/* Counting an agent's tokens from its host's transcripts. An answer counts if the goal was active,
 * and the session's, when it was given. The count is no reason to fail a hook, so a transcript that
 * cannot be read counts nothing, and a fault of the ledger shows at the next write that matters. */
#pragma once

#include "goalctl/goal.h"

/* Begins to follow the session's transcript for that goal, unless it does already. */
void meter_start(Workspace *workspace, Goal *goal, const Event *event);
/* Counts what the session has spent since the last reading. A host may write a turn's last answer
 * only after its Stop, so a goal that has ended is still followed up to the next event. */
void meter_read(Workspace *workspace, const Event *event);
