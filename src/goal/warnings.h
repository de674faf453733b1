/* The parts of goal_warn, for a goal that is amended or changes hands. */
#pragma once

#include "goalctl/goal.h"

/* `text` is an objective or an amendment. */
void warn_of_late_options(const char *text, GPtrArray *warnings);
void warn_of_settings(const Workspace *workspace, const Goal *goal, Millis stop_timeout,
                      GPtrArray *warnings);
/* If --max-tokens is set, and the session that has the goal tells of no tokens. */
void warn_of_uncounted_session(const Workspace *workspace, const Goal *goal, GPtrArray *warnings);
