#pragma once

#include "goalctl/goal/mailbox.h"
#include "goalctl/goal/start.h"
#include "goalctl/run.h"
#include "goalctl/session.h"

/* No host limits a Stop, so each check and judge has its whole time. */
#define DRIVEN_STOP_TIMEOUT (7 * DAY)

bool drive_is_ours(const Goal *goal);
/* The goal is active, and this process owns it. */
bool drive_holds(const Goal *goal);
/* Says that nobody works on the goal any more, if it is ours. */
bool drive_release(Workspace *workspace, Goal *goal, GError **error);
