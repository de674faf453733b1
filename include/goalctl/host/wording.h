/* Notices as plain text, for an agent that goalctl drives itself.
 *
 * `program` is the path by which the agent runs goalctl. A text for the agent keeps to `max` bytes,
 * and names the files in the mailbox that hold what it had to cut. */
#pragma once

#include "goalctl/model/event.h"

/* Each `notices` is a list of Notice. */

#define WORDING_WHOLE (G_MAXSIZE / 4) /* as `max`: nothing is cut */

/* What the agent is to do next; NULL if no notice instructs it. */
char *wording_for_agent(const GPtrArray *notices, const char *program, size_t max);
/* What happened; NULL if nothing did. `trigger` is what the user types before `resume`, such as
 * "/goal". With NULL, the caller says how to go on. */
char *wording_for_user(const GPtrArray *notices, const char *trigger);
/* All that a new session must know of the notice's goal, with its last feedback, and with the
 * notice's text and additions if it has any. The notice may be of any kind. */
char *wording_briefing(const Notice *notice, const char *program, size_t max);
