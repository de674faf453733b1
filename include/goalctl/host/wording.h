/* Notices as plain text, for an agent that goalctl drives itself. */
#pragma once

#include "goalctl/model/event.h"

/* Each `notices` is a list of Notice. */

/* What the agent is to do next; NULL if no notice instructs it. `program` is the path by which it
 * runs goalctl. Only the list of criteria is cut short. */
char *wording_for_agent(const GPtrArray *notices, const char *program);
/* What happened; NULL if nothing did. `trigger` is what the user types before `resume`, such as
 * "/goal". With NULL, the caller says how to go on. */
char *wording_for_user(const GPtrArray *notices, const char *trigger);
